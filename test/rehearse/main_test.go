//go:build lab

package rehearse

import (
	"testing"

	"fixpoint/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
