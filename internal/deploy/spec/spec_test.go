package spec_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
)

const head = "apiVersion: manent/v1\napplication: shop\nenvironment: prod\nartifact: {type: ansible, name: site, source: a.tgz}\n"

func load(t testing.TB, descriptor, environment string) (*spec.Job, error) {
	dir := t.TempDir()
	for name, text := range map[string]string{"d.yml": descriptor, "prod.yml": environment, "member.yml": head} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loader := spec.Loader{WorkDir: dir, Environments: "{environment}.yml", Mistakes: &strict.Mistakes{}}
	job, _ := loader.Load("d.yml")
	return job, loader.Mistakes.Err()
}

func TestDescriptorAddsAndRepeats(t *testing.T) {
	job, err := load(t, head+"secrets: [{name: key, ref: 'file:id'}]\ndeploy: {targets: [host: a, host: b], params: {forks: 2, become: true}}\nrollback: {enabled: true}",
		"targets: [host: a]\nparams: {forks: 2}")
	if err != nil {
		t.Fatal(err)
	}
	params := job.ParseParams(&strict.Mistakes{})
	if !slices.Equal(spec.Hosts(job.Targets), []string{"a", "b"}) || params.Forks != 2 || !params.Become || job.OnFailure != spec.RollBackAll {
		t.Errorf("%+v", job)
	}
	if !filepath.IsAbs(strings.TrimPrefix(job.Secrets["key"], "file:")) || !filepath.IsAbs(job.Artifact.Source) {
		t.Errorf("relative paths: %s, %s", job.Secrets["key"], job.Artifact.Source)
	}
}

const release = "apiVersion: manent/v1\nkind: Release\nid: r\ndeploys:\n"

var refused = []struct{ descriptor, environment, want string }{
	{head + "deploy: {params: {forks: 3}}", "params: {forks: 2}", "d.yml:5:19: params.forks contradicts the environment (prod.yml:2:10)"},
	{head + "deploy: {targets: [{host: a, port: 2}]}", "", "targets.a contradicts"},
	{head + "deploy: {targets: [host: x, host: x]}", "", "targets.x is given twice"},
	{head + "deploy: {targets: [host: 'x:22', host: -oFoo]}", "", "has a colon"},
	{head + "deploy: {targets: [{host: x, user: '{{ x }}'}]}", "", "is no user name"},
	{head + "rollout: {maxUnavailable: 2}", "rollout: {maxUnavailable: 1}", "rollout contradicts"},
	{head, "rollout: {maxUnavailable: 0%}", "prod.yml:2:11: maxUnavailable must"},
	{head, "rollout: {waves: [{name: w, select: 'a in b'}]}", `cannot read "a in b"`},
	{head, "rollout: {health: {alerts: {blockOn: [severity=critical, severity=page]}}}", "no alert can meet blockOn"},
	{head, "rollout: {health: {alerts: {blockOn: ['']}}}", "has no matcher"},
	{head, "rollout: {waves: [name: w], approvalsBetween: [x]}", "which is no wave"},
	{head, "rollout: {health: {metrics: [{name: m, query: up}]}}", "min or max"},
	{head, "params: {var.ansible_user: x}", "may not start with"},
	{head, "params: {playbok: x}", `did you mean "playbook"`},
	{head, "params: {playbook: ../x.yml}", "inside the artifact"},
	{head, "params: {ssh_key_secret: hunter2}", "must be the name of an entry in secrets"},
	{head, "secrets: [{name: s, ref: hunter2}]", "a reference is"},
	{head, "imports: {i: {deployment: x}}", "an environment may import current"},
	{head, "exports: {e: {from: deploy.x}}", "needs a pattern"},
	{head + "imports: {i: {deployment: x}}", "", "after must list that"},
	{head + "deploy: {targetsFrom: [{import: i, export: e}]}", "", "which imports does not have"},
	{head + "id: ../x", "", "id must be up to 128"},
	{head + "schedule: {}", "", "either at or cron"},
	{head + "schedule: {at: 2030-01-01}", "", "a time with its zone"},
	{head + "schedule: {cron: '0 0 31 2 *'}", "", "a day that never comes"},
	{head + "id: x\nschedule: {cron: '@daily'}", "", "has no id"},
	{head + "callbacks: [{url: 'https://example.com', auth: {type: basic, secret: s}}]", "", "needs a username"},
	{head + "traffic: {}", "", "traffic is not supported"},
	{head, "traffic: {pool: {provider: aws-elb}}", "a pool needs a rollout"},
	{head, "rollout: {}\ntraffic: {pool: {provider: haproxy, settings: {backend: 'a; shutdown'}}}", "the name of a backend"},
	{head, "inventory: hosts", "give one or the other"},
	{head, "limit: web", "stands beside it"},
	{head + "deploy: {targets: [{host: x, jump: '-oProxyCommand=x'}]}", "", "the jump host of x"},
	{head + "deploy: {targets: [{host: x, name: ../y}]}", "", "may have only letters"},
	{head + "deploy: {targets: [{host: x, become_password_secret: hunter2}]}", "", "must be the name of an entry"},
	{head + "deploy: {targets: [{host: x, vars: &v {a: *v}}]}", "", "does not hold itself"},
	{head, "secrets: [{name: s, ref: 'vault:a?version=x#hunter2'}]", "version=N"},
	{strings.Replace(head, "a.tgz", "'git+ext::sh -c x'", 1), "", "no address of a git repository"},
	{strings.Replace(head, "a.tgz", "'https://hunter2@example.com/a.git'", 1), "", "no user or password"},
	{strings.Replace(head, "type: ansible", "type: container", 1), "", `the artifact type "container" is not supported`},
	{strings.Replace(head, "a.tgz", "'https://me:hunter2@example.com/a'", 1), "", "no user or password"},
	{release + "- {name: a, file: member.yml, after: [b]}\n- {name: b, file: member.yml, after: [a]}", "", "in a circle"},
	{release + "- {name: a, file: member.yml, after: [b]}", "", "d.yml:5:39: after names \"b\""},
	{release + "- {name: a, file: absent.yml}", "", "no such file"},
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		_, err := load(t, c.descriptor, "targets: [host: a]\n"+c.environment)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\n%s\n got %v\nwant %s", c.descriptor, c.environment, err, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range refused {
		f.Add(c.descriptor, "targets: [host: a]\n"+c.environment)
	}
	f.Add(head, "targets: [{host: a, labels: {az: x}}, {host: b, labels: {az: y}}]\nrollout: {waves: [{name: w, by: az}]}")
	f.Fuzz(func(t *testing.T, descriptor, environment string) {
		job, err := load(t, descriptor, environment)
		if job == nil {
			return
		}
		var mistakes strict.Mistakes
		laid := rollout.Targets(rollout.Batches(rollout.Lay(job, &mistakes)...))
		if err == nil && mistakes.Err() == nil && len(laid) != len(job.Targets) {
			t.Errorf("%d of %d targets are laid out", len(laid), len(job.Targets))
		}
	})
}
