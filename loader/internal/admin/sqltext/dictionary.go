package sqltext

import (
	"slices"

	"skyhouse/loader/internal/common/database"
)

// Hidden is what ClickHouse shows in place of a password.
const Hidden = "[HIDDEN]"

// source returns the brackets of a dictionary's SOURCE.
func (s Statement) source() (open, end int) {
	open = s.find(0, "SOURCE (") + 1
	if s.Header().Kind != Dictionary || open >= len(s.tokens) {
		return 0, 0
	}
	return open, s.closing(open)
}

// sourceKey returns where a key stands in a dictionary's SOURCE, or 0.
func (s Statement) sourceKey(key string) int {
	open, end := s.source()
	for i := open; i < end; i++ {
		if s.at(i, key) {
			return i
		}
	}
	return 0
}

func (s Statement) sourceHas(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s.sourceKey(key) > 0 })
}

func (s Statement) withSourceKeys(keys string) Statement {
	open, _ := s.source()
	return s.splice(open+2, open+3, "("+keys+" ")
}

// ReadsOwnServer reports whether this is a dictionary over a table of the server that holds it.
func (s Statement) ReadsOwnServer() bool { return s.sourceHas("CLICKHOUSE (") && !s.sourceHas("HOST") }

// NeedsLogin reports whether this is a dictionary that reads its own server and does not say as whom.
func (s Statement) NeedsLogin() bool {
	return s.ReadsOwnServer() && !s.sourceHas("NAME", "USER", "PASSWORD")
}

// WithLogin makes a dictionary that needs a login use a named collection.
func (s Statement) WithLogin(collection, databaseName string) Statement {
	if !s.NeedsLogin() {
		return s
	}
	return s.WithSourceDatabase(databaseName).withSourceKeys("NAME " + collection)
}

// WithUser makes a dictionary that needs a login use this user, if any, with a Hidden password.
func (s Statement) WithUser(user string) Statement {
	if user == "" || !s.NeedsLogin() {
		return s
	}
	return s.withSourceKeys("USER " + database.Literal(user) + " PASSWORD " + database.Literal(Hidden))
}

func (s Statement) hidesPassword() bool {
	return s.ReadsOwnServer() && s.token(s.sourceKey("PASSWORD")+1).value == Hidden
}

// WithPassword fills in the Hidden password of a dictionary that reads its own server.
func (s Statement) WithPassword(password string) Statement {
	if !s.hidesPassword() {
		return s
	}
	at := s.sourceKey("PASSWORD") + 1
	return s.splice(at, at+1, database.Literal(password))
}

// WithoutHiddenLogin takes from a dictionary, as the server gives it back, the login that cannot be copied.
func (s Statement) WithoutHiddenLogin() Statement {
	if !s.hidesPassword() {
		return s
	}
	for _, key := range []string{"PASSWORD", "USER"} {
		if at := s.sourceKey(key); at > 0 {
			s = s.splice(at, at+2, "")
		}
	}
	return s
}

// WithSourceDatabase makes a dictionary that reads its own server, and names no database, read this one.
func (s Statement) WithSourceDatabase(name string) Statement {
	if !s.ReadsOwnServer() || s.sourceHas("DB") {
		return s
	}
	return s.withSourceKeys("DB " + database.Literal(name))
}

// WithoutSource makes a dictionary empty.
func (s Statement) WithoutSource() Statement {
	if open, end := s.source(); open > 0 {
		return s.splice(open+1, end, "NULL()")
	}
	return s
}
