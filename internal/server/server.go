// Package server serves deploys to a team: an API, a page and their sign-in, beside a worker.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/confine"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/workflow"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
	"fixpoint/internal/server/signin"
	"fixpoint/internal/server/ui"
)

const (
	headerTime   = 10 * time.Second
	bodyTime     = time.Minute
	idleTime     = 2 * time.Minute
	maxHeader    = 64 << 10
	shutdownTime = 5 * time.Second
)

// A Server has its address, and does not serve yet.
type Server struct {
	// URL is where people reach it, and Entrance the address to open first.
	URL, Entrance string
	// Unconfined says why it serves only admins, if it does.
	Unconfined error

	service  *deploy.Service
	log      *slog.Logger
	listener net.Listener
	door     *signin.Door
}

// Listen opens the address of the settings, unless that would expose the server.
func Listen(ctx context.Context, service *deploy.Service, log *slog.Logger) (_ *Server, err error) {
	config := service.Settings.Server
	if err := checkExposure(service.Settings); err != nil {
		return nil, err
	}
	s := &Server{service: service, log: log}
	s.listener, err = net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	scheme := "http://"
	if config.TLS.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(service.Settings.Abs(config.TLS.CertFile), service.Settings.Abs(config.TLS.KeyFile))
		if err != nil {
			return nil, fmt.Errorf("server.tls: %w", err)
		}
		scheme = "https://"
		s.listener = tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}})
	}
	s.URL = cmp.Or(strings.TrimSuffix(config.URL, "/"), scheme+s.listener.Addr().String())
	s.door, err = signin.New(service, s.URL)
	if err != nil {
		return nil, err
	}
	s.Entrance = s.URL + "/"
	if key := s.door.OwnerKey(); key != "" {
		s.Entrance = s.URL + ui.OwnerPath + "?key=" + key
		return s, nil
	}
	runs, err := confine.NewRunner(service.Settings, workflow.NewID())
	if err != nil {
		return nil, err
	}
	defer runs.Close()
	s.Unconfined = runs.Try(ctx)
	return s, nil
}

func checkExposure(s *settings.Settings) error {
	config := s.Server
	host, _, err := net.SplitHostPort(config.Listen)
	isLocal := access.IsLoopback(host) && !config.BehindProxy
	switch {
	case err != nil:
		return fmt.Errorf("the address to listen on is HOST:PORT, unlike %q", config.Listen)
	case isLocal:
		return nil
	case !s.Auth.IsSet():
		return fmt.Errorf("without sign-in the server is for its owner alone, on loopback: set auth.oidc or auth.tokens in %s to serve others", settings.File)
	case config.TLS.CertFile == "" && !config.BehindProxy:
		return fmt.Errorf("tokens would cross the network in the clear: set server.tls in %s, or server.behind_proxy if a proxy serves TLS", settings.File)
	case s.Auth.OIDC != nil && !strings.HasPrefix(config.URL, "https://"):
		return fmt.Errorf("set server.url in %s to the https:// address that people use, since the provider sends them back there", settings.File)
	}
	return nil
}

// Close gives the address back.
func (s *Server) Close() { s.listener.Close() }

// Serve answers, and looks for drift, until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	handler, err := s.handler()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	web := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTime, ReadTimeout: bodyTime, IdleTimeout: idleTime, MaxHeaderBytes: maxHeader,
		BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	background.Go(func() { s.watchDrift(ctx) })
	background.Go(func() {
		<-ctx.Done()
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
		defer cancel()
		_ = web.Shutdown(limited) // what is left ends with the process
	})
	if err := web.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) watchDrift(ctx context.Context) {
	interval, watcher := s.service.Settings.Server.Drift.Interval, *s.service
	watcher.Actor = "server"
	for interval > 0 && clock.Sleep(ctx, min(interval/2, time.Minute)) == nil {
		if err := watcher.CheckDueDrift(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("looking for drift", "error", err)
		}
	}
}

func (s *Server) handler() (http.Handler, error) {
	office, gate := desk.NewOffice(s.service, s.Unconfined), &signin.Gate{Door: s.door}
	mux := http.NewServeMux()
	mux.Handle(api.Prefix+"/", (&api.API{Office: office, Gate: gate, Log: s.log}).Handler())
	mux.Handle("/", ui.New(office, gate, s.log).Handler())
	s.addProbes(mux, gate)
	forgery := http.NewCrossOriginProtection()
	forgery.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		api.Write(w, http.StatusForbidden, api.Problem{Error: "the request comes from another site"})
	}))
	if err := forgery.AddTrustedOrigin(s.URL); err != nil { // a proxy may send another Host
		return nil, err
	}
	guarded := forgery.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; "+
			"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	}), nil
}
