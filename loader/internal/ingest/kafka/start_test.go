package kafka

import (
	"testing"
	"time"

	"skyhouse/loader/internal/common/ledger"
)

func TestStartOf(t *testing.T) {
	now := time.Now()
	ours := func(offset int64, trail *trail) commit {
		return commit{offset, note{Version: 1, Stream: "id", Trail: trail}}
	}
	loaded := func(end int64) *trail { return &trail{Loaded: end, At: now.Unix()} }
	for _, c := range []struct {
		name         string
		commit       commit
		first, known int64 // Of Kafka, which ends at 100, and of the ledger.
		want         int64
		gone         ledger.Offsets
	}{
		{name: "the ledger bears the commit out", commit: ours(50, loaded(50)), known: 50, want: 50},
		{name: "a transaction's marker follows the last record", commit: ours(51, loaded(50)), first: 51, known: 50, want: 51},
		{name: "a restore", commit: ours(50, loaded(50)), known: 20, want: 20},
		{name: "a restore that Kafka cannot make up for", commit: ours(50, loaded(50)), first: 30, known: 20, want: 30, gone: ledger.Offsets{First: 20, End: 30}},
		{name: "a new database", commit: ours(50, loaded(50)), want: 0},
		{name: "a new database, and a start that was chosen", commit: ours(50, &trail{Start: 40, Loaded: 50, At: now.Unix()}), want: 40},
		{name: "a restore to before a reset", commit: ours(90, &trail{Start: 80, From: 80, Loaded: 90, At: now.Unix()}), known: 50, want: 50},
		{name: "a partition idle for longer than the ledger remembers", commit: ours(50, &trail{Loaded: 50, At: 1}), first: 50, want: 50},
		{name: "a commit of the first release", commit: ours(50, nil), first: 10, want: 10},
		{name: "another tool's commit", commit: commit{offset: 70}, known: 20, want: 70},
		{name: "the group's offsets have expired", commit: commit{offset: -1}, first: 40, known: 20, want: 40, gone: ledger.Offsets{First: 20, End: 40}},
		{name: "a first start", commit: commit{offset: -1}, first: 40, want: 40},
	} {
		got := startOf(ledger.Partition{Stream: "id"}, c.commit, ledger.Offsets{First: c.first, End: 100}, c.known, now)
		if got.gone.First >= got.gone.End {
			got.gone = ledger.Offsets{}
		}
		if got.offset != c.want || got.gone != c.gone {
			t.Errorf("%s: starts at %d with %v gone, want %d with %v", c.name, got.offset, got.gone, c.want, c.gone)
		}
	}
}
