package control

import (
	"context"
	"fmt"
	"math"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// Pause waits for a time, or for a line from the user.
type Pause struct {
	Seconds *float64 `arg:"seconds" doc:"How long to wait."`
	Minutes *float64 `arg:"minutes" doc:"How long to wait."`
	Prompt  string   `arg:"prompt" doc:"What to ask."`
	Echo    bool     `arg:"echo" default:"true" doc:"Show what is typed."`
}

// Rules implements argspec's rules.
func (Pause) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"minutes", "seconds"}}}
}

// Run implements the action.
func (p Pause) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	start, wait := time.Now(), time.Duration(0)
	if p.Minutes != nil {
		wait = max(time.Duration(*p.Minutes)*time.Minute, time.Second)
	} else if p.Seconds != nil {
		wait = max(time.Duration(*p.Seconds), 1) * time.Second
	}
	if wait > 0 {
		call.Controller.Say(fmt.Sprintf("Pausing for %d seconds", int(wait.Seconds())))
	}
	hidden := ""
	if !p.Echo {
		hidden = " (output is hidden)"
	}
	if p.Prompt != "" {
		call.Controller.Say(p.Prompt + hidden + ":")
	} else if wait == 0 {
		call.Controller.Say("Press enter to continue, Ctrl+C to interrupt" + hidden + ":")
	}
	answer := ""
	if call.Mode != wire.Plan || wait == 0 { // a plan has nothing to wait for
		var interactive bool
		var err error
		answer, interactive, err = call.Controller.Ask(ctx, p.Echo, wait)
		if err != nil {
			return action.Outcome{}, err
		}
		if !interactive && wait == 0 {
			call.Project.Warn("Not waiting for response to prompt as stdin is not interactive")
		}
	}
	stop := time.Now()
	amount, unit := stop.Sub(start).Minutes(), "minutes"
	if p.Seconds != nil {
		amount, unit = stop.Sub(start).Seconds(), "seconds"
	}
	const layout = "2006-01-02 15:04:05.000000"
	return result("changed", false, "rc", 0, "stderr", "", "stdout", "Paused for "+value.FormatFloat(math.Round(amount*100)/100)+" "+unit,
		"start", start.Format(layout), "stop", stop.Format(layout), "delta", int(stop.Sub(start).Seconds()), "echo", p.Echo, "user_input", answer), nil
}
