VERSION ?= $(shell git describe --tags --always 2>/dev/null || echo unknown)
GO      := CGO_ENABLED=0 go
AGENTS  := internal/agentbin/embedded/amd64.gz internal/agentbin/embedded/arm64.gz

.PHONY: build agents test test-lab fuzz bench docs clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

# bin/fixpoint, with both agents inside.
build: agents
	$(GO) build -buildvcs=false -tags agents -ldflags='-s -w -X main.version=$(VERSION)' -o bin/fixpoint ./cmd/fixpoint

agents: $(AGENTS)

# An agent is named by its hash, and gzip keeps that name in its header, where fixpoint reads it.
internal/agentbin/embedded/%.gz: FORCE
	@GOOS=linux GOARCH=$* $(GO) build -buildvcs=false -trimpath -ldflags='-s -w' -o bin/.agents/$* ./cmd/fixpoint-agent
	@mkdir -p $(@D); hash=$$({ sha256sum || shasum -a 256; } <bin/.agents/$* 2>/dev/null | cut -c1-24); \
	head -c 64 $@ 2>/dev/null | grep -qa $$hash || { \
		cp bin/.agents/$* bin/.agents/$$hash && gzip bin/.agents/$$hash && mv bin/.agents/$$hash.gz $@; }

# Needs no root and no hosts.
test: build
	go test -count=1 ./...

# Needs root: starts disposable hosts with tools/lab.
test-lab: build
	go test -tags lab -count=1 -p 1 -timeout 30m ./test/...

# Runs every fuzz target in turn. What fails is written to its package's testdata/fuzz.
FUZZTIME ?= 10m
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' '*_test.go' | sed 's,/[^/]*:func , ,' | while read -r package target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) ./$$package || exit; done

# Needs root, and Ansible on PATH. Set MITOGEN to its strategy folder to race that too.
bench: build
	for work in "web 1" "python 1" "vars 100" "network 1"; do PATH="$(CURDIR)/bin:$$PATH" /usr/bin/python3 tools/race $$work || exit; done

docs: build
	bin/fixpoint doc --reference >docs/modules.md

clean:
	rm -rf bin $(AGENTS)
