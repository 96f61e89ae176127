package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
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
	return documents[LogLine](ctx, r, `SELECT record FROM fixpoint_logs WHERE `+logKey(d)+` = $1 AND seq > $2 ORDER BY seq LIMIT $3`, d.ID, after, limit)
}

// A LogSearch chooses lines from the end of a log.
type LogSearch struct {
	Text   string // in any letter case
	Before int    // only lines with a lower number, unless it is 0
	Limit  int
	Status string
}

// SearchLog returns the last lines that match, in order.
func (r Reader) SearchLog(ctx context.Context, d *Deployment, search LogSearch) ([]*LogLine, error) {
	lines, err := documents[LogLine](ctx, r, `SELECT record FROM fixpoint_logs WHERE `+logKey(d)+` = $1 AND seq < $2
		AND LOWER(record) LIKE LOWER($3) ESCAPE '!' AND record LIKE $4 ORDER BY seq DESC LIMIT $5`,
		d.ID, cmp.Or(search.Before, math.MaxInt64), within(search.Text), `%"status":"`+search.Status+`%`, search.Limit)
	slices.Reverse(lines)
	return lines, err
}

// within returns the pattern that finds text inside a column of JSON.
func within(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(string(quoted[1:len(quoted)-1])) + "%"
}

// RawLogLines is LogLines as they are stored, for passing them on to many.
func (r Reader) RawLogLines(ctx context.Context, d *Deployment, after, limit int) ([]string, error) {
	return column[string](ctx, r, `SELECT record FROM fixpoint_logs WHERE `+logKey(d)+` = $1 AND seq > $2 ORDER BY seq LIMIT $3`, d.ID, after, limit)
}

func logKey(d *Deployment) string {
	if d.Members != nil {
		return "root"
	}
	return "deployment"
}
