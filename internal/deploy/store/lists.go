package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Place is an application in an environment, and one of its artifacts.
type Place struct {
	Application string `json:"application"`
	Environment string `json:"environment"`
	Artifact    string `json:"artifact"`
}

// Matches takes p as a filter, whose empty fields match all.
func (p Place) Matches(other Place) bool {
	fits := func(wanted, name string) bool { return wanted == "" || wanted == name }
	return fits(p.Application, other.Application) && fits(p.Environment, other.Environment) && fits(p.Artifact, other.Artifact)
}

// Place returns where a deployment goes.
func (d *Deployment) Place() Place { return Place{d.Application, d.Environment, d.Artifact.Name} }

// Places returns those in which a real deployment has started, in order.
func (r Reader) Places(ctx context.Context) (places []Place, err error) {
	// None of the three names can hold a slash.
	rows, err := column[string](ctx, r, `SELECT application || '/' || environment || '/' || artifact FROM fixpoint_deployments
		WHERE turn > 0 GROUP BY application, environment, artifact ORDER BY application, environment, artifact`)
	for _, row := range rows {
		names := strings.Split(row, "/")
		places = append(places, Place{names[0], names[1], names[2]})
	}
	return places, err
}

// A Filter chooses deployments. Its empty fields match all.
type Filter struct {
	Application, Environment string
	Status                   Status
	Before                   string // the id at which the last page ended
	Limit                    int
	// Unfinished adds all that have not ended, beyond the limit.
	Unfinished bool
}

// conditions returns the filter as SQL, whose first argument is the limit.
func (f Filter) conditions() (where string, args []any) {
	where, args = "1 = 1", []any{max(f.Limit, 0)}
	for _, condition := range [][2]string{
		{"application = $%d", f.Application}, {"environment = $%d", f.Environment}, {"status = $%d", string(f.Status)},
		{"seq < (SELECT seq FROM fixpoint_deployments WHERE id = $%d)", f.Before},
	} {
		if condition[1] != "" {
			args = append(args, condition[1])
			where += " AND " + fmt.Sprintf(condition[0], len(args))
		}
	}
	return where, args
}

// List returns a page of deployments, newest first.
func (r Reader) List(ctx context.Context, f Filter) ([]*Deployment, error) {
	where, args := f.conditions()
	chosen := `SELECT seq FROM (SELECT seq FROM fixpoint_deployments WHERE ` + where + ` ORDER BY seq DESC LIMIT $1) AS page`
	if f.Unfinished {
		chosen += ` UNION SELECT seq FROM fixpoint_deployments WHERE finished = 0 AND ` + where
	}
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments WHERE seq IN (`+chosen+`) ORDER BY seq DESC`, args...)
}

// Unfinished returns the ids of deployments that have not ended, oldest first. Unless root is
// empty, that is only root and its members.
func (r Reader) Unfinished(ctx context.Context, root string) ([]string, error) {
	return column[string](ctx, r, `SELECT id FROM fixpoint_deployments WHERE finished = 0 AND ($1 = '' OR root = $1 OR id = $1) ORDER BY seq`, root)
}

// Underway returns the deployments to an environment that have not ended, oldest first.
func (r Reader) Underway(ctx context.Context, application, environment string) ([]*Deployment, error) {
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments
		WHERE finished = 0 AND application = $1 AND environment = $2 ORDER BY seq`, application, environment)
}

// History returns the real deployments that have started in a place, the last first.
func (r Reader) History(ctx context.Context, application, environment string) ([]*Deployment, error) {
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments
		WHERE application = $1 AND environment = $2 AND turn > 0 ORDER BY turn DESC`, application, environment)
}

// Current returns the last deployment that succeeded in a place, or nil. An empty artifact is any.
func (r Reader) Current(ctx context.Context, application, environment, artifact string) (*Deployment, error) {
	return optional(documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments
		WHERE application = $1 AND environment = $2 AND turn > 0 AND status = 'succeeded' AND ($3 = '' OR artifact = $3)
		ORDER BY turn DESC LIMIT 1`, application, environment, artifact))
}

// SinceSuccess returns the last deployment that succeeded in a place and those that started after it, the last first.
func (r Reader) SinceSuccess(ctx context.Context, place Place) ([]*Deployment, error) {
	const there = `FROM fixpoint_deployments WHERE application = $1 AND environment = $2 AND artifact = $3 AND turn > 0`
	return documents[Deployment](ctx, r, `SELECT record `+there+` AND turn >= COALESCE((SELECT turn `+there+` AND status = 'succeeded'
		ORDER BY turn DESC LIMIT 1), 0) ORDER BY turn DESC`, place.Application, place.Environment, place.Artifact)
}

// Overtaker returns a deployment that was submitted after d and has succeeded in its place, or nil.
func (r Reader) Overtaker(ctx context.Context, d *Deployment) (*Deployment, error) {
	return optional(documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments
		WHERE application = $1 AND environment = $2 AND artifact = $3 AND turn > 0 AND status = 'succeeded'
		AND seq > (SELECT seq FROM fixpoint_deployments WHERE id = $4) ORDER BY turn DESC LIMIT 1`,
		d.Application, d.Environment, d.Artifact.Name, d.ID))
}

// optional is first, with nil for no row.
func optional[T any](values []*T, err error) (*T, error) {
	v, err := first(values, err)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return v, err
}

// Counts returns how many deployments have each status.
func (r Reader) Counts(ctx context.Context) (map[Status]int, error) {
	rows, err := column[string](ctx, r, `SELECT status || ' ' || CAST(COUNT(*) AS TEXT) FROM fixpoint_deployments GROUP BY status`)
	counts := map[Status]int{}
	for i := 0; i < len(rows) && err == nil; i++ {
		var status Status
		var count int
		_, err = fmt.Sscan(rows[i], &status, &count)
		counts[status] = count
	}
	return counts, err
}

// A Head is as much of a deployment as says who may see it.
type Head struct {
	ID, Application, Environment string
	Status                       Status
}

// Heads is List without the records, and so fast enough to pass over many. It knows no Unfinished.
func (r Reader) Heads(ctx context.Context, f Filter) ([]Head, error) {
	where, args := f.conditions()
	rows, err := column[string](ctx, r, `SELECT id || '/' || application || '/' || environment || '/' || status
		FROM fixpoint_deployments WHERE `+where+` ORDER BY seq DESC LIMIT $1`, args...)
	heads := make([]Head, len(rows))
	for i, row := range rows {
		parts := strings.Split(row, "/")
		heads[i] = Head{parts[0], parts[1], parts[2], Status(parts[3])}
	}
	return heads, err
}

// Ongoing returns the deployments that have not ended, oldest first.
func (r Reader) Ongoing(ctx context.Context) ([]*Deployment, error) {
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments WHERE finished = 0 ORDER BY seq`)
}

// Successes returns an application's last deployments that have succeeded, anywhere, the last first.
func (r Reader) Successes(ctx context.Context, application string, limit int) ([]*Deployment, error) {
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments
		WHERE application = $1 AND turn > 0 AND status = 'succeeded' ORDER BY seq DESC LIMIT $2`, application, limit)
}
