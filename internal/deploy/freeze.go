package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/store"
)

// policy is that of the settings as they are now. A server outlives many edits.
func (s *Service) policy() governance.Policy {
	if now, err := settings.Load(s.Settings.World); err == nil {
		return now.Governance
	}
	return s.Settings.Governance
}

// Freezes returns those of the settings, which nobody has made, and then those of the state.
func (s *Service) Freezes(ctx context.Context) (all []*store.Freeze, err error) {
	for _, freeze := range s.policy().Freezes {
		all = append(all, &store.Freeze{Freeze: freeze})
	}
	stored, err := s.Store.Freezes(ctx)
	return append(all, stored...), err
}

// AddFreeze stores a freeze that has been checked. It holds at once, for every worker.
func (s *Service) AddFreeze(ctx context.Context, freeze governance.Freeze) (*store.Freeze, error) {
	stored := &store.Freeze{Freeze: freeze, CreatedBy: s.Actor}
	return stored, s.Store.Write(ctx, func(t *store.Tx) error {
		policy, err := t.WithFreezes(ctx, s.policy())
		if err != nil {
			return err
		} else if slices.ContainsFunc(policy.Freezes, func(other governance.Freeze) bool { return other.Name == freeze.Name }) {
			return refuse("there is a freeze named %s already", freeze.Name)
		}
		return cmp.Or(t.AddFreeze(ctx, stored), s.auditFreeze(ctx, t, stored, "freeze"))
	})
}

// EndFreeze removes one of the state.
func (s *Service) EndFreeze(ctx context.Context, freeze *store.Freeze) error {
	if freeze.CreatedBy == "" {
		return refuse("the freeze %s is in %s, and can be ended only there", freeze.Name, settings.File)
	}
	return s.Store.Write(ctx, func(t *store.Tx) error {
		return cmp.Or(t.DeleteFreeze(ctx, freeze.Name), s.auditFreeze(ctx, t, freeze, "end-freeze"))
	})
}

func (s *Service) auditFreeze(ctx context.Context, t *store.Tx, freeze *store.Freeze, action string) error {
	comment := fmt.Sprintf("%s, for %s, %s", freeze, freeze.Where(), freeze.When())
	return t.Audit(ctx, &store.Deployment{}, store.Act{Actor: s.Actor, Action: action, Outcome: "success", Comment: comment})
}
