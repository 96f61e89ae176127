package plugins

import (
	"context"
	"errors"
	"net"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/remote"
)

// A Device is the process that holds one persistent connection. It serves one task at a time, and must be closed.
type Device struct {
	Helper  *Helper
	process *process
}

// A Visit is what one task wants of a device's process.
type Visit struct {
	Host, Task string // Task differs from one task to the next, and not between the items of a loop
	// Target has the connection's name, and Become is set if the task wants privilege.
	Target   remote.Target
	Become   *remote.Become
	Platform string
	// Prompt is where the terminal stands, if the controller drives it too and so keeps the privilege itself.
	Prompt    string
	Snapshots bool
	// LogIn has the plugins connect at once, and not when a module first needs it.
	LogIn bool

	// Variable returns one of the host's, or nil. It is called only before the task's work begins.
	Variable func(name string) value.Value
	// Terminal logs in, and from then on passes the device's bytes to and from the plugins.
	Terminal func(ctx context.Context, plugins net.Conn) error
	Transfer func(ctx context.Context, local, remote, protocol string, upload bool) error
}

// A Report says what became of the connection during a task.
type Report struct {
	Used, Over bool
	Prompt     string
	// Before and After are the configuration, where it was asked for and could be read.
	Before, After *string
	// Messages are the plugins', by a level such as warning or vvvv.
	Messages [][2]string
}

// StartDevice starts the process for a connection to a platform. It does not connect.
func (h *Helper) StartDevice(connection, platform string) (*Device, error) {
	if err := h.needAnsible("connection", connection); err != nil {
		return nil, err
	}
	p, err := h.fork("device", connection+" "+platform)
	return &Device{Helper: h, process: p}, err
}

// Alive reports whether the process still runs.
func (d *Device) Alive() bool { return !d.process.hasEnded() }

// Close lets the plugins log out, if they are quick, and ends the process.
func (d *Device) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_, _ = d.process.converse().call(ctx, value.NewDict("do", "devices.log_out", "on_main_thread", true, "last", true)) // the device may have gone
	d.process.stop()
}

// Attend calls work with the path of a socket, on which modules reach the connection until it returns.
func (d *Device) Attend(ctx context.Context, visit Visit, work func(socket string)) (Report, error) {
	serving, ended := make(chan string, 1), make(chan struct{})
	c := d.process.converse()
	c.more = func(ctx context.Context, question *value.Dict) (value.Value, error) {
		if question.Text("question") == "serving" {
			serving <- question.Text("path")
			return true, nil
		}
		return visit.answer(ctx, question)
	}
	var answer value.Value
	var err error
	go func() {
		defer close(ended)
		answer, err = c.call(ctx, visit.message())
	}()
	select {
	case <-ended:
	case path := <-serving:
		work(path)
		if stopServing(path) != nil {
			d.process.kill()
		}
		<-ended
	}
	if err != nil {
		d.process.stop()
		return Report{Over: true}, errors.New(err.Error()) // as in Ansible, a device is never unreachable
	}
	report, _ := answer.(*value.Dict)
	return readReport(report), nil
}

// stopServing sends the request that has no content.
func stopServing(path string) error {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return err
	}
	_, err = conn.Write(make([]byte, 8))
	return errors.Join(err, conn.Close())
}

func (v Visit) message() *value.Dict {
	login := describeLogin(v.Target, remote.Become{})
	login.Update(value.NewDict("network_os", v.Platform, "become", v.Become != nil))
	if v.Become != nil {
		login.Set("become_pass", v.Become.Password)
	}
	return value.NewDict("do", "devices.attend", "on_main_thread", true,
		"login", login, "host", v.Host, "task", v.Task, "prompt", v.Prompt, "snapshots", v.Snapshots, "log_in", v.LogIn)
}

func (v Visit) answer(ctx context.Context, question *value.Dict) (value.Value, error) {
	switch question.Text("question") {
	case "variables":
		variables := value.NewDict()
		for _, name := range question.List("names").All() {
			if found := v.Variable(value.Str(name)); found != nil {
				variables.Set(name, found)
			}
		}
		return variables, nil
	case "terminal":
		conn, err := net.Dial("unix", question.Text("path"))
		if err != nil {
			return nil, err
		}
		if err := v.Terminal(ctx, conn); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		return true, nil
	}
	return true, v.Transfer(ctx, question.Text("local"), question.Text("remote"), question.Text("protocol"), question.Is("upload"))
}

func readReport(answer *value.Dict) Report {
	report := Report{Used: answer.Is("used"), Over: answer.Is("over"), Prompt: answer.Text("prompt")}
	if text, ok := answer.Get("before").(string); ok {
		report.Before = &text
	}
	if text, ok := answer.Get("after").(string); ok {
		report.After = &text
	}
	for _, message := range answer.List("messages").All() {
		if pair, ok := message.(*value.List); ok && pair.Len() == 2 {
			report.Messages = append(report.Messages, [2]string{value.Str(pair.At(0)), value.Str(pair.At(1))})
		}
	}
	return report
}
