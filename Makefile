VERSION ?= $(shell git describe --tags --always 2>/dev/null || echo unknown)
GO      := CGO_ENABLED=0 go
BUILD   := $(GO) build -buildvcs=false -trimpath
AGENTS  := internal/remote/agentbin/embedded/amd64.gz internal/remote/agentbin/embedded/arm64.gz

OUT       := bin/fixpoint
PREFIX    := $(HOME)/.local
DIST      := dist
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build install dist agents test test-lab test-hosts test-race cover fuzz bench docs clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

# bin/fixpoint, with both agents inside.
build: agents
	$(BUILD) -tags agents -ldflags='-s -w -X main.version=$(VERSION)' -o '$(OUT)' ./cmd/fixpoint

install: build
	install -d '$(PREFIX)/bin'
	install '$(OUT)' '$(PREFIX)/bin/fixpoint'

# Archives, .deb and .rpm packages, and their checksums. Needs GNU tar.
dist:
	+packaging/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

agents: $(AGENTS)

# An agent is named by its hash, and gzip keeps that name in its header, where fixpoint reads it.
# It keeps the file's time there too, which is fixed so that builds are reproducible.
internal/remote/agentbin/embedded/%.gz: FORCE
	@GOOS=linux GOARCH=$* $(BUILD) -ldflags='-s -w' -o bin/.agents/$* ./cmd/fixpoint-agent
	@mkdir -p $(@D); hash=$$({ sha256sum || shasum -a 256; } <bin/.agents/$* 2>/dev/null | cut -c1-24); \
	head -c 64 $@ 2>/dev/null | grep -qa $$hash || { \
		cp bin/.agents/$* bin/.agents/$$hash && TZ=UTC touch -t 200001010000 bin/.agents/$$hash && \
		gzip bin/.agents/$$hash && mv bin/.agents/$$hash.gz $@; }

# Needs no root and no hosts.
test: build
	test/run

# The rest. Needs root: starts disposable hosts with tools/lab.
test-lab: build
	test/run lab

# dnf5 on Debian unstable, which moves too fast to gate on, and the arm64 agent under qemu. Needs root.
test-hosts: build
	PATH="$(CURDIR)/bin:$$PATH" LAB_KIND=sid tools/checks testdata/cases/hosts/sid/*
	PATH="$(CURDIR)/bin:$$PATH" tools/checks testdata/cases/hosts/arm64/*

# How much of the controller the language cases reach. `go tool cover -html bin/cover.out` shows where.
CONTROLLER := ./internal/run/...,./internal/project/...,./internal/template/...,./internal/load/...,./internal/action/...,./internal/core/...
cover:
	@mkdir -p bin
	go test -count=1 -coverpkg=$(CONTROLLER) -coverprofile=bin/cover.out ./test/inprocess

# All tests under the race detector, which is then built into the fixpoint that they drive too.
# Needs root and a C compiler.
RACE ?= ./...
test-race: agents
	GORACE='halt_on_error=1 atexit_sleep_ms=0' go test -race -tags lab -count=1 -p 1 -timeout 60m $(RACE)

# Runs every fuzz target in turn. What fails is written to its package's testdata/fuzz.
FUZZTIME ?= 10m
fuzz:
	grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' internal | sed 's,/[^/]*:func , ,' | while read -r package target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s ./$$package || exit; done

# Rewrites the figures in docs/performance.md. Needs root, and on PATH an Ansible that has paramiko.
# Set MITOGEN to its strategy folder to race that too.
bench: build
	PATH="$(CURDIR)/bin:$$PATH" /usr/bin/python3 tools/bench
	PATH="$(CURDIR)/bin:$$PATH" tools/checks bench/growth/*

docs: build
	bin/fixpoint doc --reference >docs/modules.md

clean:
	rm -rf bin dist $(AGENTS)
