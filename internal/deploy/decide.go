package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/deploy/store"
)

const pollInterval = 50 * time.Millisecond

// A Decision is on a deployment's pause.
type Decision struct {
	Approve bool
	Comment string
	Review  string  // if set, the digest of the review that was read, which must still be the one that is due
	SHA256  string  // likewise, of the artifact
	Pause   *string // likewise, the wave that it follows; empty before the start
}

// Decide approves or rejects a deployment that is waiting for that. A refused try is audited too.
func (s *Service) Decide(ctx context.Context, id string, decision Decision) error {
	approve, comment := decision.Approve, decision.Comment
	var refusal *Refusal
	err := s.Store.Update(ctx, id, func(t *store.Tx, d *store.Deployment) error {
		if d.Members != nil {
			return refuse("%s is a release: decide on one of its members, %s", id, strings.Join(d.Members, ", "))
		}
		if d.OpenGate() == nil {
			return refuse("%s is not waiting for an approval: it is %s", id, d.Status)
		}
		gate, act := d.Gates[len(d.Gates)-1], store.Act{Actor: s.Actor, Action: "reject", Outcome: "success", Comment: comment}
		text := "rejected by " + s.Actor
		if approve {
			act.Action = "approve"
			text = "approved by " + s.Actor
		}
		refusal = cmp.Or(s.MayDecide(d, approve), decision.isStale(d, gate))
		if refusal != nil {
			refusal.Audited = true
			act.Outcome = "denied"
			act.Reason = refusal.Error()
			return t.Audit(ctx, d, act)
		}
		if gate.Review != "" {
			act.Reason = "review " + gate.Review
		}
		if approve {
			gate.ApprovedBy = append(gate.ApprovedBy, s.Actor)
		} else {
			gate.RejectedBy = s.Actor
		}
		if !gate.IsOpen(time.Now()) {
			// So that nobody takes this pause for the next.
			d.Status = store.Running
			d.Detail = text
		}
		if comment != "" {
			text += ": " + comment
		}
		if err := t.Log(ctx, "", store.Event{Deployment: id, Kind: act.Action, Text: text}); err != nil {
			return err
		}
		return t.Audit(ctx, d, act)
	})
	if err == nil && refusal != nil {
		return refusal
	}
	return err
}

func (decision Decision) isStale(d *store.Deployment, gate *store.Gate) *Refusal {
	switch {
	case decision.Review != "" && decision.Review != gate.Review:
		return refuse("%s has moved on from the review %s: see `fixpoint status %[1]s`", d.ID, decision.Review)
	case decision.SHA256 != "" && !strings.EqualFold(decision.SHA256, d.Artifact.SHA256):
		return refuse("the artifact of %s has the sha256 %s, not %s", d.ID, d.Artifact.SHA256, decision.SHA256)
	case decision.Pause != nil && *decision.Pause != gate.After:
		return refuse("%s has moved on from that pause: see `fixpoint status %[1]s`", d.ID)
	}
	return nil
}

// MayDecide returns why the actor may not decide on a deployment's open pause, or nil.
func (s *Service) MayDecide(d *store.Deployment, approve bool) *Refusal {
	own, gate := s.Actor == d.SubmittedBy, d.OpenGate()
	if gate == nil {
		return refuse("%s is not waiting for an approval: it is %s", d.ID, d.Status)
	}
	switch {
	case own && !approve:
		return nil
	case !gate.Admits(s.Actor, s.Groups):
		return forbid("%s is not among the approvers (%s)", s.Actor, strings.Join(gate.Approvers, ", "))
	case own && !gate.AllowSelf:
		return forbid("%s submitted %s, and the rule does not have allow_self", s.Actor, d.ID)
	case approve && slices.Contains(gate.ApprovedBy, s.Actor):
		return forbid("%s has approved already: the other approvals must come from others", s.Actor)
	}
	return nil
}

// Cancel stops a deployment, or a release and its members, and returns once nothing of it runs.
// It needs no worker, and rolls nothing back.
func (s *Service) Cancel(ctx context.Context, id, comment string) error {
	var ids []string
	err := s.Store.Write(ctx, func(t *store.Tx) error {
		d, err := t.Get(ctx, id)
		if err != nil {
			return err
		} else if d.Ended() {
			return refuse("%s has ended already: it is %s", id, d.Status)
		}
		ids, err = t.Unfinished(ctx, id)
		if err != nil {
			return err
		}
		for _, id := range ids {
			d, err = t.Get(ctx, id)
			if err != nil {
				return err
			}
			d.CancelledBy = s.Actor
			act := store.Act{Actor: s.Actor, Action: "cancel", Outcome: "success", Comment: comment}
			if err := errors.Join(t.Save(ctx, d), t.Audit(ctx, d, act)); err != nil {
				return err
			}
		}
		return nil
	})
	for _, id := range slices.Backward(ids) { // members before their release
		for busy := true; busy && err == nil; {
			err = s.Store.Update(ctx, id, func(t *store.Tx, d *store.Deployment) (err error) {
				busy, err = t.IsBusy(ctx, id)
				if busy || err != nil {
					return err
				}
				return t.Finish(ctx, d, store.Cancelled, "by "+s.Actor)
			})
			if busy {
				time.Sleep(pollInterval)
			}
		}
	}
	return err
}
