package deploy

import "fmt"

// A Refusal is a request that was understood, and that the rules or the state do not allow.
type Refusal struct {
	Reason string
	// Personal says that someone else could have done it.
	Personal bool
	// Audited says that it is in the chain already.
	Audited bool
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

func forbid(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...), Personal: true}
}
