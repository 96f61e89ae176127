package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
	"fixpoint/internal/server/signin"
)

const probeTime = 3 * time.Second

// addProbes adds what a supervisor asks. They need no identity, so they tell only totals.
func (s *Server) addProbes(mux *http.ServeMux, gate *signin.Gate) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	for path, probe := range map[string]func(context.Context, http.ResponseWriter) error{"/readyz": s.ready, "/metrics": s.metrics} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), probeTime)
			defer cancel()
			if !gate.AdmitStranger(r) {
				api.Write(w, http.StatusTooManyRequests, api.Problem{Error: signin.ErrTooOften.Error()})
			} else if err := probe(ctx, w); err != nil {
				api.Write(w, http.StatusServiceUnavailable, api.Problem{Error: "the deploy state is out of reach"})
			}
		})
	}
}

func (s *Server) ready(ctx context.Context, w http.ResponseWriter) error {
	_, err := s.service.Store.Freezes(ctx)
	if err == nil {
		fmt.Fprintln(w, "ready")
	}
	return err
}

func (s *Server) metrics(ctx context.Context, w http.ResponseWriter) error {
	counts, err := s.service.Store.Counts(ctx)
	if err != nil {
		return err
	}
	workers, err := s.service.Store.Workers(ctx)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprint(w, "# HELP fixpoint_deployments Deployments in the state.\n# TYPE fixpoint_deployments gauge\n")
	for _, status := range desk.Statuses() {
		fmt.Fprintf(w, "fixpoint_deployments{status=%q} %d\n", status, counts[status])
	}
	fmt.Fprintf(w, "# HELP fixpoint_workers Workers that are alive.\n# TYPE fixpoint_workers gauge\nfixpoint_workers %d\n", len(workers))
	return nil
}
