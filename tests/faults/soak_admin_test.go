//go:build soak

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"skyhouse/tests/harness"
	"skyhouse/tests/traffic"
)

// chores is what a DBA has done to the soak's database.
type chores struct {
	backups, erasures, rules int
	// masked counts the segments that were sent with the secret of a rule.
	masked int
}

// mustWait matches a command's refusals to work beside a batch or a repair that an earlier fault has left.
var mustWait = regexp.MustCompile(`is unfinished|is locked by|Rebuild the source first`)

// administer runs a command while traffic flows.
func (s *soak) administer(args ...string) {
	harness.Eventually(s, func() error {
		command := s.db.Start(s, args...)
		for deadline := time.Now().Add(harness.Timeout); command.Running() && time.Now().Before(deadline); {
			select {
			case <-command.Done():
			case <-time.After(3 * time.Second):
				s.produce(trickle)
			}
		}
		result := command.Wait(s)
		if result.ExitCode == 1 && mustWait.MatchString(result.Stderr) {
			s.Logf("%s must wait: %s", args[0], result.Stderr)
			return fmt.Errorf("%s: %s", args[0], result.Stderr)
		}
		result.WantExit(s, 0)
		return nil
	})
}

// backUp must follow each rule and erasure, which a restore would otherwise undo.
func (s *soak) backUp() {
	if !soakReplicas {
		s.backups++
		s.administer("backup", fmt.Sprint("backup-", s.backups))
	}
}

// restore takes the database away from running loaders, and gives them the last backup.
func (s *soak) restore(lose func()) {
	s.awaitStarted()
	lose()
	s.produce(trickle)
	s.administer("restore", fmt.Sprint("backup-", s.backups))
}

// dropDatabase does not wait for the tables to go, since a trapped insert may be holding them.
func (s *soak) dropDatabase() {
	s.db.Server.Database("system").Exec(s, "DROP DATABASE "+s.db.Name+" SETTINGS database_atomic_wait_for_drop_and_detach_synchronously = 0")
}

func (s *soak) emptyServer() {
	s.db.Server.Kill()
	harness.Must(s, os.RemoveAll(filepath.Join(s.db.Server.Dir, "data")))
	harness.Must(s, s.db.Server.Restart())
}

// sendSecret sends a segment with a secret in its endpoint and its statement, which no total reads. It is never sent twice.
func (s *soak) sendSecret(secret string) *traffic.Segment {
	segment := traffic.New("shop::dc1::vault").Endpoint("GET:/"+secret).SQL("SELECT * FROM `"+secret+"`", 5).Segment()
	s.sendCounted(segment)
	return segment
}

func (s *soak) erase() {
	s.erasures++
	secret := "hush-erased-" + word(s.erasures)
	segment := s.sendSecret(secret)
	// Its batch must have ended, or a replay could bring the secret back.
	s.awaitCaughtUp()
	s.db.WaitFor(s, 1, "SELECT count() > 0 FROM dwd_trace_segment WHERE segment_id = ?", segment.TraceSegmentId)
	s.administer("erase", secret, "--yes")
	s.backUp()
}

// addRule masks a secret that all later traffic has.
func (s *soak) addRule() {
	secret := "hush-masked-" + word(s.rules+1)
	s.db.Exec(s, "INSERT INTO setting_mask_rules (kind, pattern, hint) VALUES ('text', ?, ?)", secret, secret)
	for _, db := range s.replicas() {
		harness.Eventually(s, func() error {
			db.Exec(s, "SYSTEM RELOAD DICTIONARY mask_rules")
			if db.Int(s, "SELECT count() FROM mask_rules WHERE pattern = ?", secret) == 0 {
				return fmt.Errorf("no rule masks %s", secret)
			}
			return nil
		})
	}
	s.rules++
	s.backUp()
}

// sendMasked sends the secret of each rule in turn.
func (s *soak) sendMasked() {
	if s.rules > 0 {
		s.sendSecret("hush-masked-" + word(s.rules-s.masked%s.rules))
		s.masked++
	}
}

// word spells a number in letters, since endpoints and statements lose their digits.
func word(n int) string {
	return string([]rune{'g' + rune(n/400%20), 'g' + rune(n/20%20), 'g' + rune(n%20)})
}

func (s *soak) rebuild() {
	tables := []string{"dwd_trace_segment", "dwd_trace_sql", "dwd_trace_topology", "dws_trace_endpoint_min_state", "dws_trace_call_min_state"}
	args := []string{"rebuild", tables[s.random.IntN(len(tables))]}
	if soakReplicas {
		args = append(args, "--cluster", harness.ClusterName)
	}
	s.administer(args...)
}

func (s *soak) wantNoSecrets(db *harness.Database) {
	for _, table := range db.Column(s, "SELECT DISTINCT table FROM system.parts WHERE database = currentDatabase() AND active AND match(table, '^(ods|dwd|dws)_')") {
		db.Want(s, 0, "SELECT countIf(position(formatRow('RowBinary', *), 'hush-') > 0) FROM "+table)
	}
	db.Want(s, s.erasures+s.masked, "SELECT count() FROM dwd_trace_segment WHERE service_name = 'vault' AND endpoint_name = 'GET:/***'")
}
