package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"fixpoint/internal/report"
	"fixpoint/internal/server"
	"fixpoint/internal/server/client"
)

func (a *app) serverCommand() *cobra.Command {
	var listen string
	command := &cobra.Command{
		Use:   "server [flags]",
		Short: "Serve deploys to a team: an API, a web page and a worker",
		Long: `Serve the API and the web page of this project's deploys, and run a worker, until stopped. Without
sign-in in fixpoint.yml it listens only on loopback, and prints an address that signs you in once.`,
		Args: arguments(0, 0),
	}
	command.Flags().StringVar(&listen, "listen", "", "listen on `HOST:PORT` (default server.listen, or 127.0.0.1:8470)")
	return a.onOwnState(command, func(ctx context.Context, c *deployCall, _ []string) error {
		c.own.Settings.Server.Listen = cmp.Or(listen, c.own.Settings.Server.Listen)
		s, err := server.Listen(ctx, c.own, c.logger(slog.LevelInfo))
		if err != nil {
			return err
		}
		defer s.Close()
		worker, err := c.startWorker(ctx, "", slog.LevelInfo)
		if err != nil {
			return err
		}
		defer worker.Stop()
		if s.Unconfined != nil {
			c.warn(fmt.Sprintf("Only admins are served, since %v", s.Unconfined))
		}
		c.say(report.Plain, "The server is ready. Open "+s.Entrance)
		if c.json {
			err = c.printDeployJSON(map[string]string{"url": s.URL, "open": s.Entrance, "worker": worker.ID})
		}
		return cmp.Or(err, s.Serve(ctx))
	})
}

func (a *app) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login [ADDRESS]",
		Short: "Sign in to a server, for the deploy commands",
		Long: `Sign in to the server at ADDRESS, or else the one that FIXPOINT_SERVER names, through its provider and a browser
on any device. The deploy commands use that server while FIXPOINT_SERVER is set. A program sets FIXPOINT_TOKEN instead.`,
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			address := append(args, a.config.Getenv(client.ServerVariable))[0]
			if address == "" {
				return errors.New("name the server, or set " + client.ServerVariable)
			}
			remote, err := client.New(a.config.World, address)
			if err != nil {
				return err
			}
			say := func(text string) { a.screen.Print(report.Plain, report.Printable(text, "")) }
			err = remote.SignIn(command.Context(), func(page, code string) { say("Open " + page + " and confirm the code " + code) })
			if err != nil {
				return err
			}
			who, err := remote.Who(command.Context())
			if err == nil {
				say("Signed in to " + address + " as " + who + ".")
			}
			return err
		},
	}
}
