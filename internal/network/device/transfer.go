package device

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkg/sftp"

	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote/transport"
)

// A Transfer copies one file between the controller and a device.
type Transfer struct {
	Local, Remote string
	Protocol      string // scp or sftp
	Upload        bool
}

// Run logs in anew and carries the transfer out. A download takes its name only once it is whole.
func (t Transfer) Run(ctx context.Context, dialer *transport.Dialer, target transport.SSHTarget) error {
	service, move := transport.Service{Subsystem: "sftp"}, t.bySFTP
	switch {
	case t.Protocol == "scp" && t.Upload:
		service, move = transport.Service{Command: "scp -t " + shlex.Quote(t.Remote)}, sendBySCP
	case t.Protocol == "scp":
		service, move = transport.Service{Command: "scp -f " + shlex.Quote(t.Remote)}, receiveBySCP
	case t.Protocol != "sftp":
		return fmt.Errorf("files travel by scp or sftp, not by %q", t.Protocol)
	}
	conn, err := dialer.Session(ctx, target, service)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if t.Upload {
		local, err := os.Open(t.Local)
		if err != nil {
			return err
		}
		return errors.Join(move(conn, local), local.Close())
	}
	part, err := os.CreateTemp(filepath.Dir(t.Local), ".fixpoint-")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(move(conn, part), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), t.Local)
}

func (t Transfer) bySFTP(conn io.ReadWriteCloser, local *os.File) error {
	files, err := sftp.NewClientPipe(conn, conn)
	if err != nil {
		return err
	}
	open := files.Open
	if t.Upload {
		open = files.Create
	}
	remote, err := open(t.Remote)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s: No such file or directory", t.Remote) // net_put looks for these words
	} else if err != nil {
		return err
	}
	if t.Upload {
		_, err = io.Copy(remote, local)
	} else {
		_, err = io.Copy(local, remote)
	}
	return errors.Join(err, remote.Close())
}

// The libraries for scp pass flags and quotes that devices refuse, so its two exchanges are here.

// accepted reads scp's answer: a zero byte, or another and a line that says what is wrong.
func accepted(answers *bufio.Reader) error {
	status, err := answers.ReadByte()
	if err != nil || status == 0 {
		return err
	}
	reason, _ := answers.ReadSlice('\n')
	return errors.New(strings.TrimSpace(string(reason)))
}

func sendBySCP(conn io.ReadWriteCloser, local *os.File) error {
	info, err := local.Stat()
	if err != nil {
		return err
	}
	answers := bufio.NewReader(conn)
	header := fmt.Sprintf("C%04o %d %s\n", info.Mode().Perm(), info.Size(), strings.ReplaceAll(info.Name(), "\n", "_"))
	for _, part := range []io.Reader{strings.NewReader(header), io.MultiReader(io.LimitReader(local, info.Size()), strings.NewReader("\x00"))} {
		if err := accepted(answers); err != nil {
			return err
		}
		if _, err := io.Copy(conn, part); err != nil {
			return err
		}
	}
	return accepted(answers)
}

func receiveBySCP(conn io.ReadWriteCloser, local *os.File) error {
	answers, goOn := bufio.NewReader(conn), []byte{0}
	if _, err := conn.Write(goOn); err != nil {
		return err
	}
	header, err := answers.ReadSlice('\n')
	if err != nil {
		return err
	}
	var mode, size int64
	if _, err := fmt.Sscanf(string(header), "C%o %d", &mode, &size); err != nil {
		return errors.New(strings.TrimSpace(string(header[1:])))
	}
	if _, err := conn.Write(goOn); err != nil {
		return err
	}
	if _, err := io.CopyN(local, answers, size); err != nil {
		return err
	}
	_, _ = conn.Write(goOn) // IOS hangs up without waiting for it
	return nil
}
