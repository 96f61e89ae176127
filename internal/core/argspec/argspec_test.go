package argspec

import (
	"errors"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
)

type shared struct {
	Owner *string `arg:"owner" ret:"owner"`
}

type sample struct {
	Path  string `arg:"path,required,path" alias:"dest" ret:"path"`
	State string `arg:"state" default:"yes" choices:"yes,no,link" ret:"state"`
	Src   string `arg:"src,nolog" ret:"src,omitempty"`
	Ports []int  `arg:"ports" ret:"ports"`
	Users []struct {
		Name string `arg:"name,required" ret:"name"`
	} `arg:"users" ret:"users,omitempty"`
	Env *value.Dict `arg:"env" ret:"env,omitempty"`
	shared
}

func (sample) Rules() Rules {
	return Rules{
		MutuallyExclusive: [][]string{{"src", "owner"}},
		RequiredIf:        []RequiredIf{{Option: "state", Is: "link", Needs: []string{"src"}}},
	}
}

func dict(t *testing.T, text string) *value.Dict {
	t.Helper()
	v, err := value.ParseJSON(text)
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Dict)
}

func TestDecode(t *testing.T) {
	for args, want := range map[string]string{
		`{"dest": 1, "ports": "1,2", "state": false}`:   `{'path': '1', 'state': 'no', 'ports': [1, 2], 'owner': None}`,
		`{"path": "", "users": ["name=a"], "owner": 0}`: `'users': [{'name': 'a'}], 'owner': '0'}`,
		`{"path": "", "env": "{'a': True}"}`:            `'env': {'a': True}`,
		`{}`:                                            "missing required arguments: path",
		`{"path": "", "state": "x"}`:                    "value of state must be one of: yes, no, link, got: x",
		`{"path": "", "state": "link"}`:                 "state is link but all of the following are missing: src",
		`{"path": "", "src": "", "owner": ""}`:          "parameters are mutually exclusive: src|owner",
		`{"path": "", "users": [{}]}`:                   "missing required arguments: name found in users",
		`{"path": "", "ports": [1.5]}`:                  "Elements value for option 'ports' is of type float",
		`{"path": "", "onwer": 1}`:                      `users (dest). Hint: did you mean "owner"?`,
	} {
		var s sample
		err := Decode(dict(t, args), &s)
		got := value.Repr(Result(s))
		if unsupported, ok := errors.AsType[*UnsupportedError](err); ok {
			got = unsupported.For("sample")
		} else if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestRoleSpecReportsEverything(t *testing.T) {
	spec := FromValue(dict(t, `{"size": {"type": "bytes"}, "port": {"type": "int", "required": true},
		"users": {"type": "list", "elements": "dict", "options": {"name": {"required": true}, "key": {"no_log": true}}}}`))
	args := dict(t, `{"size": "1.5K", "users": [{"key": "secret"}], "other": 1}`)
	valid, problems := spec.Validate(args)
	if len(problems) != 3 || valid.Get("size") != 1536 {
		t.Errorf("got %s, %v", value.Repr(valid), problems)
	}
	if secrets := spec.Secrets(args); len(secrets) != 1 || secrets[0] != "secret" {
		t.Errorf("secrets = %q", secrets)
	}
}
