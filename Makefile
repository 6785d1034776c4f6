BIN := node_modules/.bin

.PHONY: help build generate lint test demo dev bench chaos e2e clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts
	@touch $@

build: node_modules/.package-lock.json ## Install the dependencies and bundle the program into dist/
	@npm run --silent build

generate: node_modules/.package-lock.json ## Write the CRDs and the API reference from the schemas in src/api
	$(BIN)/tsx src/install/generate.ts

lint: node_modules/.package-lock.json ## Lint all code, and check the types of the source
	$(BIN)/biome ci --error-on-warnings .
	$(BIN)/tsc --noEmit
	$(BIN)/tsc --project examples/service-provider

test: build ## Run every test, against real control planes
	$(BIN)/vitest run

demo: build ## Start a landscape, apply examples/, and stop it again
	@$(BIN)/tsx examples/demo.ts

dev: build ## Run a landscape in .berth/ until Ctrl-C
	@node dist/cli/main.js dev

bench: build ## Measure Berth against a webhook that does nothing
	@$(BIN)/tsx test/bench/main.ts $(ARGS)

chaos: build ## Kill, pause and stall Berth under load, and check its promises
	@$(BIN)/tsx test/chaos/main.ts $(ARGS)

clean: ## Remove what the build made
	rm -rf dist node_modules
