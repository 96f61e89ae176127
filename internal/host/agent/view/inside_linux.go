package view

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// Rehearse runs a request inside the view. It lets the module download if it may, and marks an
// outcome that may come from the view and not from the task.
func Rehearse(ctx context.Context, request *wire.Request, run wire.Handler) *wire.Reply {
	host, err := readSurvey()
	if err != nil {
		return wire.Failure(fmt.Errorf("this agent is not in a view: %w", err))
	}
	name := shortName(request)
	if why := host.waitsForOutside(name, request.Args); why != "" {
		return &wire.Reply{Result: value.NewDict("changed", false), HeldBack: why}
	}
	if request.Downloads {
		request.Env = host.downloading(request.Env)
	}
	before := attemptsToLeave()
	sighted := watchSightings()
	reply := run(ctx, request)
	host.judge(request, reply, sighted(), attemptsToLeave() > before)
	if name == "service_facts" {
		showDormant(reply.Result.Dict("ansible_facts").Dict("services"))
	}
	if reply.Stunted {
		warning := "a command tried to reach the network, which a rehearsal does not have, and went on without it"
		reply.Result.Set("warnings", value.NewList(append(slices.Clone(reply.Result.List("warnings").Items()), warning)...))
	}
	return reply
}

func shortName(request *wire.Request) string {
	return request.Module[strings.LastIndexByte(request.Module, '.')+1:]
}

func readSurvey() (*survey, error) {
	var host survey
	text, err := os.ReadFile(surveyFile)
	if err != nil {
		return nil, err
	}
	return &host, json.Unmarshal(text, &host)
}

func (host *survey) downloading(env map[string]string) map[string]string {
	all := map[string]string{"APT_CONFIG": aptSettings}
	maps.Copy(all, env)
	for names, setting := range map[string]string{
		"http_proxy https_proxy HTTP_PROXY HTTPS_PROXY": host.Proxy,
		"no_proxy NO_PROXY":                             "localhost,127.0.0.1,::1",
		"SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS": certificateFile,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = setting
		}
	}
	return all
}

// attemptsToLeave counts, for the whole view, the packets that had no route.
func attemptsToLeave() (count int) {
	if rows := table("/proc/net/snmp"); len(rows) > 1 {
		if column := slices.Index(rows[0], "OutNoRoutes"); column > 0 && column < len(rows[1]) {
			count, _ = strconv.Atoi(rows[1][column])
		}
	}
	return count
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("-_.@", c)
	})
}

// startDormant starts the units that a task names and that run on the host, and reports whether there were any.
func startDormant(ctx context.Context, module string, args *value.Dict) (started bool) {
	var named []string
	switch module {
	case "service", "systemd", "systemd_service", "sysvinit":
		if name := args.Text("name") + args.Text("service") + args.Text("unit"); name != "" {
			id, _ := exec.CommandContext(ctx, "systemctl", "show", "--property=Id", "--value", "--", name).Output() // it may be an alias
			named = words(string(id))
		}
	case "command", "shell", "raw":
		all := words(args.Text("_raw_params") + " " + args.Text("cmd") + " " + value.Str(args.Get("argv")))
		if slices.Contains(all, "systemctl") || slices.Contains(all, "service") {
			named = all
		}
	}
	for _, name := range named {
		for _, unit := range []string{name, name + ".service"} {
			if strings.Trim(unit, ".") != "" && os.Remove(dormantFolder+"/"+unit) == nil {
				_ = exec.CommandContext(ctx, "systemctl", "start", "--", unit).Run() // if it fails, the task finds it stopped
				started = true
			}
		}
	}
	return started
}

// showDormant lists as running the services that run on the host, and that no task has named yet.
func showDormant(services *value.Dict) {
	for unit, service := range services.Named() {
		if service, ok := service.(*value.Dict); ok && exists(dormantFolder+"/"+unit) {
			service.Set("state", "running")
		}
	}
}

func (host *survey) isOwn(name string) bool {
	address, err := netip.ParseAddr(name)
	own, _ := os.Hostname()
	if err != nil {
		return name == "" || name == "localhost" || name == own
	}
	return address.IsLoopback() || address.IsUnspecified() || slices.Contains(host.Addresses, address)
}

// onlyOutside reports whether something listens on a port of the host, and nothing on the view's.
func (host *survey) onlyOutside(port int) bool {
	return slices.Contains(host.Ports, port) && !slices.Contains(listeningPorts(), port)
}

// waitsForOutside says why a wait_for would only run into its timeout.
func (host *survey) waitsForOutside(module string, args *value.Dict) string {
	port, _ := strconv.Atoi(value.Str(args.Get("port")))
	if module != "wait_for" || port == 0 {
		return ""
	}
	if name := args.Text("host"); !host.isOwn(name) {
		return "it waits for " + name + ", and a rehearsal has no network"
	}
	wantsOpen := slices.Contains([]string{"", "started", "present"}, args.Text("state"))
	if wantsOpen && host.onlyOutside(port) && !anyStarted(host.Units) {
		return fmt.Sprintf("it waits for port %d, where a service of the host listens that the play has not started", port)
	}
	return ""
}

func anyStarted(units []string) bool {
	return slices.ContainsFunc(units, func(unit string) bool { return !exists(dormantFolder + "/" + unit) })
}
