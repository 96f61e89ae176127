// Package store keeps deployments, their progress, approvals and the audit chain in SQLite or
// PostgreSQL. Every write is one transaction, and writes take turns, so what one reads still holds
// when it commits.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"fixpoint/internal/deploy/settings"
)

const (
	writeLock      = 0x66697870 // PostgreSQL's advisory lock
	connectTimeout = 10 * time.Second

	// PgBouncer has 20 sessions to give by default, and a worker has two pools.
	maxConnections = 3
	maxIdleTime    = 2 * time.Second
)

// ErrNotFound means that there is no such record.
var ErrNotFound = errors.New("not found")

// A Store is safe for concurrent use.
type Store struct {
	Reader
	db       *sql.DB
	settings *settings.Settings
	auditKey []byte
	writing  chan struct{} // held during a write, so that those who wait hold no connection
}

// A Reader reads from the store, or inside one of its transactions.
type Reader struct {
	sql interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

// Open connects to the state, creating or migrating it.
func Open(ctx context.Context, s *settings.Settings) (_ *Store, err error) {
	store := &Store{settings: s, writing: make(chan struct{}, 1)}
	if ref := s.Audit.HMACKeyRef; ref != "" {
		key, err := s.Secrets("").Resolve(ctx, ref)
		if err != nil {
			return nil, fmt.Errorf("the audit key: %w", err)
		}
		store.auditKey = []byte(key)
	}
	store.db, err = Connect(s)
	if err != nil {
		return nil, err
	}
	store.sql = store.db
	if err := store.migrate(ctx); err != nil {
		store.Close()
		return nil, fmt.Errorf("opening the deploy state: %w", err)
	}
	return store, nil
}

// PostgresConfig returns the settings of a pool. They send no start-up parameter and name no
// prepared statement, since PgBouncer refuses the one and loses the other.
func PostgresConfig(s *settings.Settings) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(s.State)
	if err != nil {
		return nil, errors.New("state is not a valid PostgreSQL address") // the cause could show its password
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.MaxConns = maxConnections
	config.MaxConnIdleTime = maxIdleTime
	config.HealthCheckPeriod = maxIdleTime
	return config, nil
}

// Connect returns a new pool of connections to the state.
func Connect(s *settings.Settings) (*sql.DB, error) {
	if s.IsShared() {
		config, err := PostgresConfig(s)
		if err != nil {
			return nil, err
		}
		db := stdlib.OpenDB(*config.ConnConfig)
		db.SetMaxOpenConns(maxConnections)
		db.SetMaxIdleConns(maxConnections)
		db.SetConnMaxIdleTime(maxIdleTime)
		return db, nil
	}
	if err := os.MkdirAll(filepath.Dir(s.State), 0o700); err != nil {
		return nil, err
	}
	// SQLite would make it readable by all. Only a new file is opened here, since closing one drops
	// this process's locks on it.
	if file, err := os.OpenFile(s.State, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	address := url.URL{Scheme: "file", Path: s.State, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=foreign_keys(ON)&_pragma=synchronous(FULL)"}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxIdleConns(8)
	}
	return db, err
}

// Close closes the connections.
func (s *Store) Close() { s.db.Close() }

// Actor returns who is acting: the database role with PostgreSQL, and else the user of the process.
// Neither comes from the environment.
func (s *Store) Actor(ctx context.Context) (string, error) {
	if s.settings.IsShared() {
		return one[string](ctx, s.Reader, `SELECT session_user::text`)
	}
	uid := strconv.Itoa(os.Getuid())
	if account, err := user.LookupId(uid); err == nil && account.Username != "" && isListed(account) {
		return account.Username, nil
	}
	return "uid:" + uid, nil
}

// isListed reports whether an account is the system's. For one that is not, os/user believes $USER.
func isListed(account *user.User) bool {
	text, _ := os.ReadFile("/etc/passwd") // without it, nobody is listed
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[0] == account.Username && fields[2] == account.Uid {
			return true
		}
	}
	return runtime.GOOS == "darwin" // which asks its directory service
}

// A Tx is a write in progress.
type Tx struct {
	Reader
	store *Store
	tx    *sql.Tx
}

// Write runs change in a transaction, which an error undoes.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only once the transaction has ended
	if s.settings.IsShared() {
		// A client that vanishes in the middle of a write must not hold the lock that other writers wait for.
		const lock = `SELECT set_config('idle_in_transaction_session_timeout', '30s', true), pg_advisory_xact_lock($1)`
		if _, err := tx.ExecContext(ctx, lock, writeLock); err != nil {
			return err
		}
	}
	if err := change(&Tx{Reader: Reader{tx}, store: s, tx: tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *Tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := t.tx.ExecContext(ctx, query, args...)
	return err
}

// column returns the only column of a query's rows.
func column[T any](ctx context.Context, r Reader, query string, args ...any) (values []T, err error) {
	rows, err := r.sql.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var v T
		if err := rows.Scan(&v); err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, rows.Err()
}

func first[T any](values []T, err error) (v T, _ error) {
	if err != nil {
		return v, err
	} else if len(values) == 0 {
		return v, ErrNotFound
	}
	return values[0], nil
}

func one[T any](ctx context.Context, r Reader, query string, args ...any) (T, error) {
	return first(column[T](ctx, r, query, args...))
}

// documents is column for a column of JSON.
func documents[T any](ctx context.Context, r Reader, query string, args ...any) ([]*T, error) {
	texts, err := column[string](ctx, r, query, args...)
	values := make([]*T, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		err = json.Unmarshal([]byte(texts[i]), &values[i])
	}
	return values, err
}

// A document is stored as JSON.
type document struct{ content any }

// Value implements driver.Valuer.
func (d document) Value() (driver.Value, error) {
	text, err := json.Marshal(d.content)
	return string(text), err
}
