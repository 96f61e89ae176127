package task

import (
	"cmp"
	"fmt"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/remote"
)

// pluginTarget is the machine as a connection plugin reaches it.
func (s settings) pluginTarget(name string) remote.Target {
	p := s.k.runner.project
	target := s.targetOver("ssh")
	target.Connection = name
	var err error
	target.Plugin, err = p.Plugins.Connection(target, s.pluginVars())
	s.k.note(err)
	return target
}

func (s settings) pluginVars() plugins.Vars {
	return func(name string) value.Value {
		if name == "inventory_hostname" {
			return s.k.machine()
		}
		return s.Var(name)
	}
}

// withPlugin gives become its plugin, if its method is not native.
func (s settings) withPlugin(become remote.Become) remote.Become {
	p := s.k.runner.project
	if p.Plugins.Hides("become", become.Method) || !become.IsNative() && p.Modules.Finder.HasPlugin("become", become.Method) {
		var err error
		become.Plugin, err = p.Plugins.Become(become.Method, s.pluginVars())
		s.k.note(err)
	}
	return become
}

// readInstance completes the target of an LXD or Incus instance.
func (s settings) readInstance(target *remote.Target) {
	kind := target.Connection
	words, project := []string{"lxc"}, ""
	if kind == "incus" {
		words, project = []string{"incus"}, "default"
	}
	if project := s.text(project, "ansible_"+kind+"_project"); project != "" {
		words = append(words, "--project", project)
	}
	instance, _, _ := strings.Cut(target.Host, ".")
	target.Host = s.text("local", "ansible_"+kind+"_remote") + ":" + instance
	target.Launcher = shlex.Join(append(words, "exec", target.Host))
	target.Executable = s.text(target.Executable, "ansible_"+kind+"_executable", "ansible_executable")
	target.User = cmp.Or(target.User, "root")
	if target.User != "root" {
		target.Inside = shlex.Join([]string{s.text("/bin/su", kind+"_become_method"), target.User, "-c"})
	}
}

// kubectlOption reads an option of kubectl from its variables, or else from the environment.
func (s settings) kubectlOption(environment string, names ...string) value.Value {
	for _, name := range names {
		if v := s.Var("ansible_kubectl_" + name); v != nil {
			return v
		}
	}
	for name := range strings.FieldsSeq(environment) {
		if text := s.config().Getenv("K8S_AUTH_" + name); text != "" {
			return text
		}
	}
	return ""
}

// kubectlNeedsPlugin reports whether kubectl is to be given what we put into no list of arguments.
func (s settings) kubectlNeedsPlugin() bool {
	_, isFile := s.kubectlOption("KUBECONFIG", "config", "kubeconfig").(string)
	return !isFile || value.Truth(s.kubectlOption("API_KEY TOKEN PASSWORD", "api_key", "token", "password", "local_env_vars"))
}

// readPod completes the target of a Kubernetes pod.
func (s settings) readPod(target *remote.Target) {
	option := func(environment string, names ...string) string {
		return value.Str(s.kubectlOption(environment, names...))
	}
	words := []string{"kubectl"}
	add := func(flag, text string) {
		if text != "" {
			words = append(words, flag+"="+text)
		}
	}
	namespace, container := option("NAMESPACE", "namespace"), option("CONTAINER", "container")
	add("--namespace", namespace)
	add("--kubeconfig", option("KUBECONFIG", "config", "kubeconfig"))
	add("--context", option("CONTEXT", "context"))
	add("--server", option("SERVER HOST", "server", "host"))
	add("--username", option("USERNAME", "user", "username"))
	add("--client-certificate", option("CERT_FILE", "client_cert", "cert_file"))
	add("--client-key", option("KEY_FILE", "client_key", "key_file"))
	add("--certificate-authority", option("SSL_CA_CERT", "ca_cert", "ssl_ca_cert"))
	if verify := s.kubectlOption("VERIFY_SSL", "validate_certs", "verify_ssl"); verify != "" {
		wanted, _ := value.Bool(verify)
		add("--insecure-skip-tls-verify", fmt.Sprint(!wanted))
	}
	pod := cmp.Or(option("POD", "pod"), s.text(target.Name, "ansible_host"))
	if strings.HasPrefix(pod, "-") {
		s.k.note(fmt.Errorf("%q is not the name of a pod", pod))
	}
	words = append(append(words, strings.Fields(option("EXTRA_ARGS", "extra_args"))...), "exec", "-i", pod)
	add("--container", container)
	target.Launcher = shlex.Join(words)
	target.Host = strings.Trim(strings.Join([]string{option("CONTEXT", "context"), namespace, pod, container}, "/"), "/")
	target.User = "" // a pod's user is its image's
}
