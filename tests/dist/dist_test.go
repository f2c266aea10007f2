//go:build dist

// Package dist tests `make install` and `make dist` on a clone of the latest commit.
// Run it with `make test-release`.
package dist

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

func TestMain(m *testing.M) { harness.Main(m) }

const version = "v9.9.9"

func TestReleaseWorksWithoutItsSource(t *testing.T) {
	top := t.TempDir()
	clone, prefix, dist := filepath.Join(top, "a clone"), filepath.Join(top, "my tools"), filepath.Join(top, "dist")
	run(t, top, "git", "clone", "--quiet", "--no-tags", "file://"+harness.Root(t), clone)
	run(t, clone, "git", "tag", version)
	run(t, clone, "make", "install", "PREFIX="+prefix)
	run(t, clone, "make", "dist")
	if changes := run(t, clone, "git", "status", "--porcelain"); changes != "" {
		t.Errorf("make left changes in the clone:\n%s", changes)
	}
	harness.Must(t, os.Rename(filepath.Join(clone, "dist"), dist))
	harness.Must(t, os.RemoveAll(clone))
	t.Chdir(t.TempDir())

	t.Run("install", func(t *testing.T) { wantWorking(t, filepath.Join(prefix, "bin/skyhouse")) })

	sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS"))
	harness.Must(t, err)
	for _, platform := range []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64"} {
		t.Run(platform, func(t *testing.T) {
			name := "skyhouse-" + version + "-" + platform
			archive, err := os.ReadFile(filepath.Join(dist, name+".tar.gz"))
			harness.Must(t, err)
			if line := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); !strings.Contains(string(sums), line) {
				t.Errorf("SHA256SUMS lacks %q:\n%s", line, sums)
			}
			run(t, dist, "tar", "-xzf", name+".tar.gz")
			dir := filepath.Join(dist, name)
			run(t, dir, "ls", "LICENSE", "docs/how-to/install.md", "migrations", "views", "dictionaries")
			wantBuiltFor(t, filepath.Join(dir, "skyhouse"), platform)
			if platform == runtime.GOOS+"-"+runtime.GOARCH {
				wantWorking(t, filepath.Join(dir, "skyhouse"), "--dir", dir)
			}
		})
	}
}

func wantBuiltFor(t *testing.T, binary, platform string) {
	info, err := buildinfo.ReadFile(binary)
	harness.Must(t, err)
	system, architecture, _ := strings.Cut(platform, "-")
	for _, setting := range []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0", "-trimpath=true"} {
		if !strings.Contains(info.String(), setting) {
			t.Errorf("not built with %s:\n%s", setting, info)
		}
	}
}

func wantWorking(t *testing.T, binary string, migrateFlags ...string) {
	db := harness.SharedClickHouse(t).Missing(t)
	skyhouse := func(args ...string) harness.Result {
		command := db.Command(args...)
		command.Program = binary
		return command.Run(t)
	}
	skyhouse("--version").WantExit(t, 0, "skyhouse "+version+"\n")
	skyhouse("load", "--help").WantExit(t, 0, "Examples")
	skyhouse(append([]string{"migrate", "up"}, migrateFlags...)...).WantExit(t, 0)
	skyhouse("load", harness.WriteFile(t, "one.pb", traffic.Marshal(traffic.New("shop::orders").Segment()))).WantExit(t, 0)
	db.Want(t, "shop\t1", "SELECT app_code, request_count FROM dws_trace_app_min")
}

// run has no time limit, since compiling for four platforms can take long.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, output)
	}
	return string(output)
}
