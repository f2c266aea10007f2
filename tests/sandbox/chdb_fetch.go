package sandbox

import (
	"cmp"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const (
	chdbVersion = "26.7.3-stable.1"
	// integrityVariable gives the hash for a platform that has none pinned.
	integrityVariable = "SKYHOUSE_CHDB_INTEGRITY"
)

// chdbBuilds lists the npm packages of ClickHouse's embedded build. A hash is pinned
// only where the package has been fetched and run.
var chdbBuilds = map[string]struct{ platform, integrity string }{
	"linux/amd64":  {"linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
	"linux/arm64":  {platform: "linux-arm64-gnu"},
	"darwin/amd64": {platform: "darwin-x64"},
	"darwin/arm64": {platform: "darwin-arm64"},
}

// chdbLibrary gives the path of the embedded build, fetching it the first time.
func chdbLibrary() (string, error) {
	system := runtime.GOOS + "/" + runtime.GOARCH
	build, known := chdbBuilds[system]
	if !known {
		return "", fmt.Errorf("ClickHouse has no embedded build for %s: set %s to the path of a clickhouse binary", system, ReleaseVariable)
	}
	spec := "@chdb/lib-" + build.platform + "@" + chdbVersion
	dir, err := Cached("chdb-"+chdbVersion+"-"+build.platform, func(dir string) error {
		integrity := cmp.Or(build.integrity, os.Getenv(integrityVariable))
		if integrity == "" {
			return fmt.Errorf("no hash is pinned for %s: set %s to the path of a clickhouse binary, or %s to the output of `npm view %s dist.integrity`",
				system, ReleaseVariable, integrityVariable, spec)
		}
		return fetchPackage(dir, spec, integrity)
	})
	if err != nil {
		return "", err
	}
	libraries, _ := filepath.Glob(filepath.Join(dir, "package", "libchdb.*"))
	if len(libraries) == 0 {
		return "", fmt.Errorf("%s holds no libchdb: delete the folder to fetch it again", dir)
	}
	return libraries[0], nil
}

// fetchPackage unpacks an npm package into dir/package, if it has the given hash.
func fetchPackage(dir, spec, integrity string) error {
	pack := exec.Command("npm", "pack", "--loglevel=error", "--ignore-scripts", spec)
	pack.Dir = dir
	if output, err := pack.CombinedOutput(); err != nil {
		return fmt.Errorf("npm pack %s (this needs npm): %w\n%s", spec, err, output)
	}
	archives, _ := filepath.Glob(filepath.Join(dir, "*.tgz"))
	if len(archives) != 1 {
		return fmt.Errorf("npm pack %s wrote %d archives, not one", spec, len(archives))
	}
	if err := checkIntegrity(archives[0], integrity); err != nil {
		return err
	}
	if output, err := exec.Command("tar", "-xzf", archives[0], "-C", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("unpack %s: %w\n%s", spec, err, output)
	}
	return os.Remove(archives[0])
}

func checkIntegrity(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha512.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := "sha512-" + base64.StdEncoding.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%s has the hash %s, not the pinned %s: refusing to run it", filepath.Base(path), got, want)
	}
	return nil
}
