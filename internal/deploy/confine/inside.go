package confine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/rpc/jsonrpc"
	"os"
	"os/signal"
	"syscall"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/load/config"
)

// The process has two stages: the first builds the walls and gives up its rights, and the second works.
const (
	enterFlag  = "--confine"
	insideFlag = "--confined"

	workerSocket = 3
)

// Called reports whether the process was started as a confined one. args is os.Args.
func Called(args []string) bool {
	return len(args) == 3 && args[1] == enterFlag || len(args) == 2 && args[1] == insideFlag
}

// Main is the whole confined process, and returns its exit status.
func Main(args []string, input io.Reader, complaints io.Writer) int {
	var err error
	if args[1] == insideFlag {
		err = obey(input)
	} else {
		var l layout
		err = json.Unmarshal([]byte(args[2]), &l)
		if err == nil {
			err = enter(l)
		}
	}
	if err != nil {
		fmt.Fprintln(complaints, err)
		return 1
	}
	return 0
}

func obey(input io.Reader) error {
	syscall.CloseOnExec(workerSocket)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var o order
	if err := json.NewDecoder(input).Decode(&o); err != nil {
		return err
	}
	worker := remote{jsonrpc.NewClient(os.NewFile(workerSocket, "worker"))}
	ended := make(chan error, 2)
	go func() {
		answer, err := o.carryOut(ctx, worker)
		if err != nil {
			answer.Error = err.Error()
		}
		ended <- worker.call("Finish", answer, &None{})
	}()
	go func() {
		// Another worker takes over from one that was killed, so nothing may go on. All else in here ends with this process.
		_, _ = io.Copy(io.Discard, input)
		ended <- errors.New("the worker has gone")
	}()
	return <-ended
}

func (o order) carryOut(ctx context.Context, worker remote) (answer Answer, err error) {
	s, err := settings.Load(config.World{WorkDir: insideWork, Environ: o.Environ})
	if err != nil {
		return answer, err
	}
	s.State = "postgres://" // as with other workers, a file outside the run would be lost
	s.KnownHosts, s.InsecureIgnoreHostKey, s.CollectionsPath = insideKnownHosts, o.InsecureIgnoreHostKey, o.CollectionsPath
	runs, err := runner.New(s, "run")
	if err != nil {
		return answer, err
	}
	request := o.connected(worker)
	switch o.Work {
	case runPlaybook:
		answer.Result = runs.Run(ctx, request)
		for _, host := range answer.Result.Hosts {
			answer.HostNames = append(answer.HostNames, host.Name)
		}
	case savePlan:
		answer.Saved, err = runs.SavePlan(ctx, request, func() { _ = worker.call("FirstDone", None{}, &None{}) })
	case recheck:
		err = runs.Recheck(ctx, request, o.Saved)
	case readMarkers:
		answer.Markers, err = runs.ReadMarkers(ctx, request)
	case readInventory:
		answer.Passing, err = runs.ReadInventory(ctx, request.Job)
		answer.Targets = request.Job.Targets
	case inspect:
		var mistakes strict.Mistakes
		err = runs.Inspect(ctx, request.Job, &mistakes)
		for _, mistake := range mistakes.List {
			answer.Mistakes = append(answer.Mistakes, mistake.Msg)
		}
	}
	return answer, err
}

// connected returns the request, with the worker behind the parts that JSON cannot carry.
func (o order) connected(worker remote) runner.Request {
	request := o.Request
	if o.Remembers {
		request.Memory = worker
	}
	if o.HasEarlier {
		request.Earlier = worker
	}
	if o.Logs {
		request.Log = func(line runner.Line) { _ = worker.call("Log", line, &None{}) } // it fails only once the worker has gone
	}
	return request
}
