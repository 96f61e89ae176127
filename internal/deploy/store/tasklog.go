package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/runner"
)

// A LogLine is a line of a deployment's log of tasks.
type LogLine struct {
	Seq        int    `json:"seq"` // grows, with gaps
	Deployment string `json:"deployment"`
	Batch      string `json:"batch"`
	Undo       bool   `json:"undo,omitempty"`
	runner.Line
}

const linesPerInsert = 200

// AppendLog numbers lines of one deployment, and adds them.
func (t *Tx) AppendLog(ctx context.Context, lines []LogLine) error {
	seq, err := one[int](ctx, t.Reader, `SELECT COALESCE(MAX(seq), 0) FROM fixpoint_logs`)
	if err != nil || len(lines) == 0 {
		return err
	}
	root, err := one[string](ctx, t.Reader, `SELECT root FROM fixpoint_deployments WHERE id = $1`, lines[0].Deployment)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(lines, linesPerInsert) {
		var rows []string
		args := []any{lines[0].Deployment, root}
		for _, line := range chunk {
			seq++
			line.Seq = seq
			args = append(args, seq, document{line})
			rows = append(rows, fmt.Sprintf("($%d, $1, $2, $%d)", len(args)-1, len(args)))
		}
		if err := t.exec(ctx, `INSERT INTO fixpoint_logs VALUES `+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// LogLines returns up to limit lines that come after the one numbered after: those of a
// deployment, or of a release's members.
func (r Reader) LogLines(ctx context.Context, d *Deployment, after, limit int) ([]*LogLine, error) {
	key := "deployment"
	if d.Members != nil {
		key = "root"
	}
	return documents[LogLine](ctx, r, `SELECT record FROM fixpoint_logs WHERE `+key+` = $1 AND seq > $2 ORDER BY seq LIMIT $3`, d.ID, after, limit)
}
