package harness

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const crashVariable = "HARNESS_TEST_CRASH"

func TestMain(m *testing.M) {
	if os.Getenv(crashVariable) != "" {
		panic("on purpose")
	}
	Main(m)
}

// A witness keeps the errors that would have failed a test.
type witness struct {
	testing.TB
	errors string
}

func (w *witness) Errorf(format string, args ...any) { w.errors += fmt.Sprintf(format, args...) }

func TestACrashFailsATestThatTakesItForWrongUse(t *testing.T) {
	self, err := os.Executable()
	Must(t, err)
	var seen witness
	t.Run("careless", func(t *testing.T) {
		seen.TB = t
		Command{Program: self, Env: []string{crashVariable + "=1"}}.Run(&seen).WantExit(t, 2)
	})
	if !strings.Contains(seen.errors, "panic: on purpose") {
		t.Errorf("the crash went unnoticed: %q", seen.errors)
	}
}
