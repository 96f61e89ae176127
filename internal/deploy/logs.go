package deploy

import (
	"context"
	"time"

	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

const linesPerPage = 2000

// A LogPage is part of a deployment's log of tasks.
type LogPage struct {
	Lines []*store.LogLine `json:"lines"`
	Next  int              `json:"next"` // where the next page starts
	Done  bool             `json:"done"` // there will be no more
}

// Log returns the page that starts after the line numbered after.
func (s *Service) Log(ctx context.Context, id string, after int) (*LogPage, error) {
	d, err := s.Store.Get(ctx, id) // before the lines, so that the last of them are there
	if err != nil {
		return nil, err
	}
	page := &LogPage{Next: after}
	page.Lines, err = s.Store.LogLines(ctx, d, after, linesPerPage)
	if err != nil {
		return nil, err
	}
	if len(page.Lines) > 0 {
		page.Next = page.Lines[len(page.Lines)-1].Seq
	}
	page.Done = d.Ended() && len(page.Lines) < linesPerPage
	return page, nil
}

// ReadLog passes on each page that there is or, with follow, that comes until the deployment has ended.
func ReadLog(ctx context.Context, source Source, id string, follow bool, take func(*LogPage)) error {
	for after := 0; ; {
		page, err := source.Log(ctx, id, after)
		if err != nil {
			return err
		}
		take(page)
		after = page.Next
		caughtUp := len(page.Lines) < linesPerPage
		if page.Done || caughtUp && !follow {
			return nil
		} else if !caughtUp {
			continue
		}
		if err := clock.Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}
