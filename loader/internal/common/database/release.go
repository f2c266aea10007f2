package database

import (
	"fmt"
	"maps"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// A Release is a ClickHouse version without its patch level, as a number: 25.8 is 2508.
// All that Go does differently between releases is decided in this file.
type Release int

// OldestRelease is the oldest that Skyhouse runs on.
const OldestRelease Release = 2508

// TestedDefaults, as the setting compatibility, makes a newer server keep the defaults that Skyhouse was built on.
// 26.8, for one, inserts on all cores, builds statistics in each insert, and sends queries on views to the shards.
const TestedDefaults = "26.7"

// ReleaseOf reads a version such as 25.8.2.1. Other text gives 0.
func ReleaseOf(version string) Release {
	var year, month Release
	if _, err := fmt.Sscanf(version, "%d.%d", &year, &month); err != nil {
		return 0
	}
	return year*100 + month
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", int(r/100), int(r%100)) }

// ReplacesMaterializedViews reports whether it has CREATE OR REPLACE MATERIALIZED VIEW.
func (r Release) ReplacesMaterializedViews() bool { return r >= 2605 }

// TakesCommentForAlias reports whether it misreads the COMMENT of a view whose query ends in a table.
func (r Release) TakesCommentForAlias() bool { return r < 2607 }

// PartCleaner is what SYSTEM START must wake for a table to delete its old parts.
func (r Release) PartCleaner(isReplicated bool) string {
	if r < 2607 && !isReplicated {
		return "MERGES"
	}
	return "CLEANUP"
}

// newSettings gives, for each setting of ours that OldestRelease lacks, a release that is known to have it.
var newSettings = map[string]Release{
	"deduplicate_insert":               2603,
	"deduplicate_insert_select":        2603,
	"max_insert_block_size_bytes":      2603,
	"query_plan_remove_unused_columns": 2603,
	"use_strict_insert_block_limits":   2605,
}

// Known leaves out the settings that the release would refuse.
func (r Release) Known(settings clickhouse.Settings) clickhouse.Settings {
	known := maps.Clone(settings)
	maps.DeleteFunc(known, func(name string, _ any) bool { return r < newSettings[name] })
	return known
}
