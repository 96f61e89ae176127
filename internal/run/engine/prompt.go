package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
)

// withAnswers returns the play with the answers to its vars_prompt among its variables.
func (r *Run) withAnswers(ctx context.Context, play *playbook.Play) (*playbook.Play, error) {
	if len(play.Prompts) == 0 && !r.project.Observed() { // a callback may set variables too
		return play, nil
	}
	answered := *play
	answered.PlayVars = play.PlayVars.Copy()
	for _, prompt := range play.Prompts {
		if r.project.Vars.Extra.Has(prompt.Name) {
			continue
		}
		r.project.Tell(prompt)
		answer, err := r.answer(ctx, prompt)
		if prompt.Private {
			r.project.Secrets.Values().Add(secret.Texts(answer)...)
		}
		if err == nil && prompt.Encrypt != "" {
			templates := r.project.Templates.Bind(ctx, nil, project.PlaySite(play))
			answer, err = templates.HashPassword(value.Str(answer), prompt.Encrypt, prompt.Salt, prompt.SaltSize)
		} else if !prompt.Unsafe {
			answer = r.project.Files.Trust(answer, play.Pos)
		}
		if err != nil {
			return nil, fault.Locate(play.Own.Origin("vars_prompt").Key, err)
		}
		answered.PlayVars.Set(prompt.Name, answer)
	}
	return &answered, nil
}

func (r *Run) answer(ctx context.Context, prompt playbook.Prompt) (value.Value, error) {
	terminal := r.tasks.Terminal
	if terminal == nil {
		r.project.Warn("Not prompting as we are not in interactive mode", fault.Pos{})
		return value.Str(prompt.Default), nil
	}
	question := cmp.Or(prompt.Prompt, prompt.Name)
	if prompt.Default != nil {
		question += " [" + value.Str(prompt.Default) + "]"
	}
	for {
		answer, err := terminal.Ask(ctx, question+": ", !prompt.Private)
		again := answer
		if err == nil && prompt.Confirm {
			again, err = terminal.Ask(ctx, "confirm "+question+": ", !prompt.Private)
		}
		switch {
		case err != nil:
			return nil, err
		case again != answer:
			r.project.Emit(event.Notice{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
		case answer == "" && prompt.Default != nil:
			return value.Str(prompt.Default), nil
		default:
			return answer, nil
		}
	}
}

// confirm asks whether to run a task, under --step. As in Ansible, "continue" holds for this batch only.
func (r *round) confirm() bool {
	if !r.stepping {
		return true
	}
	if r.tasks.Input == nil {
		r.abort(errors.New("--step needs a standard input to ask at"))
		return false
	}
	label := "TASK"
	if r.task.Handler {
		label = "HANDLER"
	}
	answer, err := r.tasks.Input.Ask(r.ctx, "Perform task: "+label+": "+r.info.Name+" (N)o/(y)es/(c)ontinue: ", true)
	r.abort(err)
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		r.stepping = false
		return true
	case "y", "yes":
		return true
	}
	return false
}
