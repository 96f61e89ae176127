package desk

import (
	"context"
	"encoding/json"

	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/audit"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/store"
)

// mostPassedOver bounds one search by a caller who may read few of the records.
const mostPassedOver = 1500

// A Record is one of the chain.
type Record struct {
	audit.Record
	store.AuditLine
}

// Audit returns the last records that have text in them, the last first, and the number to go on before, or 0.
// A record of no one place is for those who may read all of them, and for its actor.
func (d *Desk) Audit(ctx context.Context, text string, before, limit int) (records []Record, next int, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, 0, err
	}
	readsAll, wanted := d.MayThroughout(access.Read, governance.Scope{}), mostPassedOver
	if readsAll {
		wanted = limit + 1
	}
	lines, err := d.service.Store.SearchAudit(ctx, text, before, wanted)
	for _, line := range lines {
		if len(records) == limit {
			return records, next, nil
		}
		record := Record{AuditLine: line}
		if json.Unmarshal([]byte(line.Line), &record.Record) != nil {
			record.Record = audit.Record{Reason: "This record is damaged."}
		}
		if readsAll || record.Application != "" && d.May(access.Read, record.Application, record.Environment) || record.Application == "" && record.Actor == d.Actor {
			records = append(records, record)
		}
		next = line.Number
	}
	if len(lines) < wanted {
		next = 0
	}
	return records, next, err
}

// A Verdict is on the whole chain.
type Verdict struct {
	Valid    bool   `json:"valid"`
	Records  int    `json:"records"`
	LastHash string `json:"last_hash"`
	Problem  string `json:"problem,omitempty"`
}

// VerifyAudit checks every hash.
func (d *Desk) VerifyAudit(ctx context.Context) (verdict Verdict, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return verdict, err
	}
	release, err := wait(ctx, d.office.reads)
	if err != nil {
		return verdict, err
	}
	defer release()
	lines, err := d.service.Store.AuditLines(ctx)
	last, problem := d.service.Store.VerifyAudit(lines)
	verdict = Verdict{Valid: problem == nil && err == nil, Records: len(lines), LastHash: last}
	if problem != nil {
		verdict.Problem = problem.Error()
	}
	return verdict, err
}
