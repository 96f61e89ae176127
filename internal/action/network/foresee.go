package network

import (
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/network/ios"
	"fixpoint/internal/template"
)

// foresee returns the commands that compare gives for the configuration, and that configuration. In a plan
// it is the one that earlier tasks would leave, and the task is unknown if its commands depend on a guess.
func foresee(call *action.Call, running string, compare func(configuration string) ([]string, error)) ([]string, string, error) {
	planned := call.Device.Planned()
	if len(planned) == 0 {
		commands, err := compare(running)
		return commands, running, err
	}
	guesses := ios.Forecast(running, planned)
	other, otherErr := compare(guesses[1])
	commands, err := compare(guesses[0])
	if !slices.Equal(commands, other) || (err == nil) != (otherErr == nil) {
		return nil, "", &template.UnknownError{Task: planned[len(planned)-1].Task}
	}
	return commands, guesses[0], err
}
