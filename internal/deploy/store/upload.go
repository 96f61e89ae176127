package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// An upload is an artifact that was sent to a server. It is in the state so that every worker has it, in
// parts so that no write holds up the others. Part 0 is written last, and so says that it is whole.
const partSize = 4 << 20

// SaveUpload stores content whose hash the caller has checked.
func (s *Store) SaveUpload(ctx context.Context, sum string, content io.ReaderAt, size int64) error {
	data := make([]byte, partSize)
	for part := size / partSize; part >= 0; part-- {
		n, err := content.ReadAt(data, part*partSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		err = s.Write(ctx, func(t *Tx) error {
			return t.exec(ctx, `INSERT INTO fixpoint_uploads VALUES ($1, $2, $3, $4) ON CONFLICT (sha256, part) DO UPDATE SET saved = excluded.saved`,
				sum, part, time.Now().UnixMilli(), data[:n])
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadUpload writes an upload's content.
func (r Reader) ReadUpload(ctx context.Context, sum string, to io.Writer) error {
	for part := 0; ; part++ {
		data, err := one[[]byte](ctx, r, `SELECT data FROM fixpoint_uploads WHERE sha256 = $1 AND part = $2`, sum, part)
		if errors.Is(err, ErrNotFound) {
			return fmt.Errorf("no artifact with the sha256 %q has been uploaded", sum)
		} else if err != nil {
			return err
		}
		if _, err := to.Write(data); err != nil || len(data) < partSize {
			return err
		}
	}
}

// UploadsBefore returns the hashes of those that were last sent before a moment.
func (r Reader) UploadsBefore(ctx context.Context, moment time.Time) ([]string, error) {
	return column[string](ctx, r, `SELECT sha256 FROM fixpoint_uploads GROUP BY sha256 HAVING MAX(saved) < $1`, moment.UnixMilli())
}

// DeleteUpload removes one.
func (t *Tx) DeleteUpload(ctx context.Context, sum string) error {
	return t.exec(ctx, `DELETE FROM fixpoint_uploads WHERE sha256 = $1`, sum)
}
