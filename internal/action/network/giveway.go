package network

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/resource"
)

// lacking is the error of a module that gives way.
func lacking(format string, args ...any) error {
	return &resource.BeyondModelError{What: fmt.Errorf(format, args...).Error()}
}

// givingWay returns an action that runs a native module, and in its place the collection's for what that lacks.
func givingWay(native action.Declaration) action.Action {
	return func(ctx context.Context, call *action.Call) (outcome action.Outcome, err error) {
		args := call.Args.Copy()
		if _, problems := native.Spec().Validate(args); len(problems) > 0 {
			err = lacking("%s", describe(problems[0], native.FQCN))
		} else {
			outcome, err = native.Run(ctx, call)
		}
		reason, givesWay := errors.AsType[*resource.BeyondModelError](err)
		if !givesWay {
			return outcome, err
		}
		if call.Controller.Verbosity() > 0 {
			call.Controller.Say(device.Mask(fmt.Sprintf("%s runs from its collection: %s", call.Name, reason)))
		}
		result, err := call.Original(ctx, args)
		if missing, ok := errors.AsType[*action.NoOriginalError](err); ok {
			err = errors.New(device.Mask(fmt.Sprintf("%s\n%s", reason, missing)))
		}
		return action.Outcome{Result: result}, err
	}
}

func describe(problem error, fqcn string) string {
	if unsupported, ok := errors.AsType[*argspec.UnsupportedError](problem); ok {
		return unsupported.For(fqcn)
	}
	return problem.Error()
}
