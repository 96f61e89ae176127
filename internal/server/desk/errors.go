package desk

import (
	"errors"
	"net/http"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// Malformed is a request that cannot be understood.
type Malformed string

func (m Malformed) Error() string { return string(m) }

// StatusOf returns the HTTP status of an error. The text of one that gets 500 is not for the caller.
func StatusOf(err error) int {
	refusal, refused := errors.AsType[*deploy.Refusal](err)
	_, mistaken := errors.AsType[*strict.Mistakes](err)
	_, malformed := errors.AsType[Malformed](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case refused && refusal.Personal:
		return http.StatusForbidden
	case refused:
		return http.StatusUnprocessableEntity
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case mistaken || malformed || errors.Is(err, ErrWrongSum):
		return http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}
