VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/skyhouse
PREFIX ?= /usr/local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

LINT_VERSION := v2.15.0
LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
# Every build tag in use but the given one, so that no tag hides code from the linter or a test from its target.
tags = $(shell grep -rh --include='*.go' --exclude-dir=node_modules '^//go:build' loader tests | cut -d' ' -f2- | tr -cs 'a-z0-9_' '\n' \
	| grep -vxE 'linux|darwin|windows|unix|cgo|race|ignore$(if $1,|$1)' | sort -u | paste -sd, -)

# A package that no list names is run by test-ci.
QUICK := skyhouse/loader/% $(addprefix skyhouse/tests/,e2e harness incident inspect manual sandbox sql traffic)
RELEASE := $(addprefix skyhouse/tests/,browser dist interop recipes replicas)
# These are too slow to run whole in an hour of CI. So test-ci runs their CORE tests, and test-release the rest.
SPLIT := $(addprefix skyhouse/tests/,history keep migrate rebuild releases)
CORE := '^Test(OnOneNode|Upgrade|ReleasedMigrationsAreUnchanged|Reference|ChangesUnderSteadyLoad|LosingDataTakesAFlag|NewColumnAndRollupAreFilledUnderLoad|DocumentedGrants|EveryObjectSurvivesDetachAndAttach)$$'
REPLAYS := 'TestKillAtEachStep|TestKillWhileSomeTables|TestPiecesAreReplayed|TestBatchCutBetweenPieces|TestWithoutDeduplication'
TESTED = $(or $(shell go list -e -tags='$(call tags,soak)' -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...),$(error go list found no tests))

# Most tests wait on servers and timers, so more packages and tests run at once than there are cores.
GO_TEST = SKYHOUSE_TEST_BINARY=$(CURDIR)/bin/skyhouse go test -tags='$(call tags,soak)' -vet=off -count=1 -p=2 -parallel=3 -timeout=50m $(TESTFLAGS)

.PHONY: app build install dist test test-ci test-release soak bench lint demo sandbox

.DEFAULT_GOAL := build

APP := loader/internal/ui/app
BUILT_APP := loader/internal/ui/built/app.js

$(APP)/node_modules/.package-lock.json: $(APP)/package-lock.json
	cd $(APP) && npm ci --no-audit --no-fund --loglevel=error

$(BUILT_APP): $(APP)/node_modules/.package-lock.json $(APP)/package.json $(shell find $(APP)/src -type f)
	cd $(APP) && npm run --silent build

app: $(BUILT_APP)

build: app
	CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o bin/skyhouse ./loader/cmd/skyhouse

# Not every shell expands the ~ of PREFIX=~/.local.
install: BINDIR = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin
install: build
	mkdir -p "$(BINDIR)"
	install -m 755 bin/skyhouse "$(BINDIR)/skyhouse"

dist: app
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=skyhouse-$(VERSION)-$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$$name/skyhouse ./loader/cmd/skyhouse; \
		cp -R LICENSE $(wildcard README*.md) docs migrations views dictionaries dist/$$name; \
		COPYFILE_DISABLE=1 tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

# docs/explanation/testing.md says what each target needs. A package runs a second time only on another server or broker.
test: build
	$(GO_TEST) $(filter $(QUICK),$(TESTED))

test-ci: build
	$(GO_TEST) $(filter-out $(QUICK) $(SPLIT) $(RELEASE),$(TESTED))
	$(GO_TEST) -run=$(CORE) $(SPLIT)
	SKYHOUSE_TEST_CLICKHOUSE=25.8 $(GO_TEST) -skip=TestScreensOnACluster ./tests/browser ./tests/sql

test-release: build
	$(GO_TEST) -p=1 -parallel=1 $(filter $(RELEASE),$(TESTED))
	$(GO_TEST) -skip=$(CORE) $(SPLIT)
	SKYHOUSE_TEST_CLICKHOUSE=25.8 $(GO_TEST) -p=1 -parallel=2 ./tests/e2e ./tests/incident ./tests/history ./tests/keep ./tests/privacy
	SKYHOUSE_TEST_CLICKHOUSE=26.9 $(GO_TEST) -p=1 -parallel=2 ./tests/sql ./tests/e2e
	SKYHOUSE_TEST_CLICKHOUSE=26.9 $(GO_TEST) -run=$(REPLAYS) ./tests/faults
	SKYHOUSE_TEST_KAFKA=apache $(GO_TEST) -p=1 ./tests/e2e ./tests/faults ./tests/publish ./tests/sandbox

soak: build
	SKYHOUSE_TEST_KAFKA=apache $(GO_TEST) -tags=soak -v -timeout=4h -run=TestSoak ./tests/faults

bench: build
	CGO_ENABLED=0 go run ./tests/cmd/bench $(BENCHFLAGS)

lint: $(LINT) $(APP)/node_modules/.package-lock.json
	cd $(APP) && npm run --silent lint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags='$(call tags)' ./...
	$(LINT) run --allow-parallel-runners --build-tags='$(call tags)' ./...

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Choose ports with SANDBOX_UI_PORT, SANDBOX_NATIVE_PORT, SANDBOX_HTTP_PORT and SANDBOX_KAFKA_PORT.
demo: build bin/sandbox
	@exec bin/sandbox

sandbox: build bin/sandbox
	@exec bin/sandbox --stay

.PHONY: bin/sandbox
bin/sandbox:
	CGO_ENABLED=0 go build -o $@ ./tests/cmd/sandbox
