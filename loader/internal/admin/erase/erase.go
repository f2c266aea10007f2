// Package erase masks what is already stored: one value, or whatever the mask rules match.
//
// It rewrites whole partitions beside their tables and swaps them in. A mutation could not change a key,
// and would keep the value in its own text. The functions in views/masks say how a text is masked.
package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ClickHouse/clickhouse-go/v2"

	"skyhouse/loader/internal/admin/lease"
	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/lists"
)

// A value has this many bytes. A shorter one is a part of many ids and words.
const (
	MinValueBytes = 5
	MaxValueBytes = 4096
)

// rounds bounds how often the tables are rewritten. A refreshable view can copy the value once more from a table that still had it.
const rounds = 3

// CheckValue refuses a value that cannot be erased. Its errors do not quote it.
func CheckValue(value string) error {
	switch {
	case len(strings.Trim(value, " *")) < MinValueBytes:
		return fmt.Errorf("the value has fewer than %d bytes, so it would match almost everything", MinValueBytes)
	case len(value) > MaxValueBytes:
		return fmt.Errorf("the value has more than %d bytes: erase a part of it that is unique", MaxValueBytes)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return errors.New("the value is not UTF-8 text")
	}
	return nil
}

// A Place is a column that holds the value, on all shards together.
type Place struct {
	Table, Column string
	Rows          uint64
	// Obstacle says why it cannot be rewritten, if it cannot.
	Obstacle string
}

// An Eraser works on all nodes.
type Eraser struct {
	Nodes *nodes.Set
	// Value is empty to apply the mask rules.
	Value       string
	Occurrences Occurrences
	Say         func(line string)

	functions sqltext.Functions
	// masks is what skyhouse_masks gives, as text.
	masks, masksType string
}

// Occurrences says which of a value's are meant. skyhouse_erasing_rules has the rule.
type Occurrences string

// A value stands whole, or as a part of a longer one.
const (
	Whole  Occurrences = "whole"
	Longer Occurrences = "longer"
	All    Occurrences = "all"
)

// A finding is what one table holds on one node.
type finding struct {
	table
	node       *nodes.Node
	places     []Place
	partitions []string
}

// hide keeps the value out of an error. ClickHouse quotes the constants of an expression that fails.
func (e *Eraser) hide(err error) error {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok && e.Value != "" {
		return errors.New(strings.ReplaceAll(database.Cause(exception), e.Value, "***"))
	}
	return err
}

// Find returns where the value is.
func (e *Eraser) Find(ctx context.Context) ([]Place, error) {
	findings, err := e.find(ctx)
	return merge(findings), err
}

// Erase rewrites all that it can, waits until the old parts are gone from every replica, and returns where the value still is.
func (e *Eraser) Erase(ctx context.Context) (left []Place, err error) {
	lock, err := lease.Lock(ctx, e.Nodes.All, "erase", time.Minute)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	ctx = lock.Context()
	defer func() { err = lock.Explain(err) }()
	for round := 0; ; round++ {
		// A query that still reads the old parts can write the value again, so the search comes after it.
		if err := e.awaitOldParts(ctx); err != nil {
			return nil, err
		}
		findings, err := e.find(ctx)
		if err == nil && round == 0 {
			err = e.record(ctx, findings)
		}
		if err != nil {
			return nil, err
		}
		mendable := lists.Where(findings, func(f finding) bool {
			return f.node.Replica == 1 && slices.ContainsFunc(f.places, func(p Place) bool { return p.Obstacle == "" })
		})
		if len(mendable) == 0 || round == rounds {
			return merge(findings), nil
		}
		for _, f := range mendable {
			if err := e.rewrite(ctx, f); err != nil {
				return nil, fmt.Errorf("rewrite %s on %s: %w", f.Name, f.node.Address, e.hide(err))
			}
		}
	}
}

// record comes first, so that skyhouse retry holds back even if we are interrupted.
func (e *Eraser) record(ctx context.Context, findings []finding) error {
	if e.Value == "" {
		return nil
	}
	var rows uint64
	for _, place := range merge(findings) {
		rows += place.Rows
	}
	return e.Nodes.All[0].FrontConn.Exec(ctx, fmt.Sprint("INSERT INTO erasures (rows) SETTINGS async_insert = 0, distributed_foreground_insert = 1 SELECT ", rows))
}
