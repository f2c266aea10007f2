package harness

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"skyhouse/tests/sandbox"
)

// Command is one run of the skyhouse binary. It inherits no SKYHOUSE_* variable. If it crashes, the test fails.
type Command struct {
	Args []string
	// Env adds variables, as NAME=value.
	Env   []string
	Stdin io.Reader
	// Program replaces the skyhouse binary.
	Program string
}

// Result is what a command left behind. ExitCode is -1 if a signal ended it.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Output is both streams together.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// WantExit fails the test unless the command had this exit code and printed all the texts.
func (r Result) WantExit(t testing.TB, code int, texts ...string) Result {
	t.Helper()
	if r.ExitCode != code {
		t.Fatalf("exit code %d, want %d; output:\n%s", r.ExitCode, code, r.Output())
	}
	for _, text := range texts {
		if !strings.Contains(r.Output(), text) {
			t.Fatalf("the output lacks %q:\n%s", text, r.Output())
		}
	}
	return r
}

// Run runs skyhouse to its end, whatever the exit code.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Command{Args: args}.Run(t)
}

// Start runs skyhouse in the background.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return Command{Args: args}.Start(t)
}

// Run runs the command to its end, whatever the exit code.
func (c Command) Run(t testing.TB) Result {
	t.Helper()
	return c.start(t).Wait(t)
}

// Start runs the command in the background. It is killed when the test ends,
// and its output is shown if the test failed.
func (c Command) Start(t testing.TB) *Process {
	t.Helper()
	p := c.start(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("output of %s:\n%s", p.title, lastBytes(p.Log(), 8000))
		}
	})
	return p
}

func (c Command) start(t testing.TB) *Process {
	t.Helper()
	if c.Program == "" {
		c.Program = Binary(t)
	}
	p := &Process{title: "`" + strings.Join(c.Args, " ") + "`"}
	cmd := exec.Command(c.Program, c.Args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKYHOUSE_") })
	// Tests would spend most of their time on the default wait.
	cmd.Env = slices.Concat(inherited, []string{"SKYHOUSE_BATCH_WAIT=1s"}, c.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, &p.stdout, &p.stderr
	cmd.WaitDelay = time.Second // Stdin may be a pipe that the test never closes.
	var err error
	p.Process, err = sandbox.StartProcess(cmd)
	Must(t, err)
	t.Cleanup(func() {
		p.Kill()
		if log := p.stderr.String(); goCrash.MatchString(log) {
			t.Errorf("%s crashed:\n%.8000s", p.title, log[goCrash.FindStringIndex(log)[0]:])
		}
	})
	return p
}

// goCrash begins what a Go program prints as it crashes. Its exit code cannot tell: 2 also means wrong use,
// and nobody asks for the code of a loader that the test kills.
var goCrash = regexp.MustCompile(`(?m)^(panic|fatal error|SIG[A-Z]+): `)

// Process is a running command. It also has PID, Signal, Kill, Running and Done.
type Process struct {
	*sandbox.Process
	title          string
	stdout, stderr lockedBuffer
}

// Log is all that the command has printed so far.
func (p *Process) Log() string { return p.stdout.String() + p.stderr.String() }

// WaitLog waits until the command has printed the text, and fails if it ends without.
func (p *Process) WaitLog(t testing.TB, text string) {
	t.Helper()
	Eventually(t, func() error {
		running := p.Running()
		if strings.Contains(p.Log(), text) {
			return nil
		}
		if !running {
			t.Fatalf("%s ended without printing %q", p.title, text)
		}
		return fmt.Errorf("%s has not printed %q", p.title, text)
	})
}

// Wait waits for the command to end.
func (p *Process) Wait(t testing.TB) Result {
	t.Helper()
	select {
	case <-p.Done():
	case <-time.After(Timeout):
		t.Fatalf("%s still runs after %s:\n%s", p.title, Timeout, lastBytes(p.Log(), 8000))
	}
	return Result{Stdout: p.stdout.String(), Stderr: p.stderr.String(), ExitCode: p.ExitCode()}
}

// Terminate sends SIGTERM and waits for the end.
func (p *Process) Terminate(t testing.TB) Result {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait(t)
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func lastBytes(text string, n int) string { return text[max(0, len(text)-n):] }
