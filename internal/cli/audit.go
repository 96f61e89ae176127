package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy/audit"
	"fixpoint/internal/report"
)

func (a *app) auditCommand() *cobra.Command {
	var verify, raw bool
	command := &cobra.Command{Use: "audit [flags]", Short: "List who did what, or verify the chain of records", Args: arguments(0, 0)}
	command.Flags().BoolVar(&verify, "verify", false, "check every hash, and print the last; exit 1 if the chain is broken")
	command.Flags().BoolVar(&raw, "lines", false, "print the records as they are hashed, one line of JSON each")
	return a.onState(command, func(ctx context.Context, c *deployCall, _ []string) error {
		if verify {
			return c.verifyAudit(ctx)
		}
		lines, err := c.AuditLines(ctx)
		switch {
		case err != nil:
			return err
		case raw:
			for _, line := range lines {
				fmt.Fprintln(c.screen.Out, line)
			}
			return nil
		}
		records, rows := make([]json.RawMessage, len(lines)), [][]string{{"TIME", "ACTOR", "ACTION", "OUTCOME", "DEPLOYMENT", "NOTE"}}
		for i, line := range lines {
			var r audit.Record
			records[i] = json.RawMessage(line)
			if json.Unmarshal(records[i], &r) != nil {
				return fmt.Errorf("audit record %d is damaged; --lines shows it", i+1)
			}
			note := strings.TrimSpace(r.Reason + " " + r.Comment)
			rows = append(rows, []string{r.Time.Local().Format(time.DateTime), r.Actor, r.Action, r.Outcome, r.Deployment, note})
		}
		c.table(rows)
		if c.json {
			return c.printDeployJSON(map[string][]json.RawMessage{"records": records})
		}
		return nil
	})
}

func (c *deployCall) verifyAudit(ctx context.Context) error {
	records, last, err := c.VerifyAudit(ctx)
	if err != nil {
		return err
	}
	c.say(report.OK, fmt.Sprintf("The chain of %d records is whole. Last hash: %s", records, last))
	if !c.json {
		return nil
	}
	return c.printDeployJSON(struct {
		Valid    bool   `json:"valid"`
		Records  int    `json:"records"`
		LastHash string `json:"last_hash"`
	}{true, records, last})
}
