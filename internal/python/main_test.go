package python_test

import (
	"testing"

	"fixpoint/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
