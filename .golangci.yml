version: "2"

run:
  tests: true
  build-tags: [chipmunk]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forcetypeassert
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard: # the layers of docs/architecture.md; a trailing $ means that exact package
      rules:
        predict-internal:
          list-mode: lax
          files: ["**/predict/internal/**/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/predict$, desc: "the internal packages are below the public one, and are tested without a match"}
        predict-base:
          list-mode: lax
          files: ["**/predict/internal/callback/*.go", "**/predict/internal/effect/*.go", "**/predict/internal/entity/*.go", "**/predict/internal/timing/*.go", "**/predict/internal/wire/*.go", "!$test"]
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal, desc: these packages are the lowest layer of predict}
        predict-entity-services:
          list-mode: lax
          files: ["**/predict/internal/container/*.go", "**/predict/internal/engine/*.go", "**/predict/internal/history/*.go", "**/predict/internal/inputs/*.go", "**/predict/internal/seat/*.go", "**/predict/internal/spatial/*.go", "!$test"]
          allow:
            - github.com/slipstream/slipstream/predict/internal/entity$
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal, desc: the package may import only those that its rule allows}
        predict-codecs:
          list-mode: lax
          files: ["**/predict/internal/event/*.go", "**/predict/internal/recording/*.go", "!$test"]
          allow:
            - github.com/slipstream/slipstream/predict/internal/entity$
            - github.com/slipstream/slipstream/predict/internal/wire$
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal, desc: the package may import only those that its rule allows}
        predict-stream:
          list-mode: lax
          files: ["**/predict/internal/stream/*.go", "!$test"]
          allow:
            - github.com/slipstream/slipstream/predict/internal/timing$
            - github.com/slipstream/slipstream/predict/internal/wire$
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal, desc: the package may import only those that its rule allows}
        predict-not-server:
          list-mode: lax
          files: ["**/predict/internal/clientconn/*.go", "**/predict/internal/rollback/*.go", "**/predict/internal/ruleset/*.go", "**/predict/internal/simulation/*.go", "**/predict/internal/smoothing/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal/handover$, desc: "only a server has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/history$, desc: "only a server has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/replicate$, desc: "only a server has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/seat$, desc: "only a server has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/serverconn$, desc: "only a server has this state"}
        predict-not-client:
          list-mode: lax
          files: ["**/predict/internal/handover/*.go", "**/predict/internal/replicate/*.go", "**/predict/internal/ruleset/*.go", "**/predict/internal/serverconn/*.go", "**/predict/internal/simulation/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/predict/internal/clientconn$, desc: "only a client has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/rollback$, desc: "only a client has this state"}
            - {pkg: github.com/slipstream/slipstream/predict/internal/smoothing$, desc: "only a client has this state"}
        predict-layer:
          list-mode: lax
          files: ["**/predict/*.go", "**/predict/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/slipstream/slipstream/vehicles, desc: "predict knows no vehicle"}
            - {pkg: github.com/slipstream/slipstream/transport, desc: "predict takes packets as bytes"}
        driver-layer:
          list-mode: lax
          files: ["**/driver/*.go", "**/internal/codec/**/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/physics, desc: "driver and the codecs know no physics"}
            - {pkg: github.com/slipstream/slipstream/predict, desc: "driver and the codecs are below predict"}
        no-io:
          list-mode: lax
          files: ["**/exact/*.go", "**/driver/*.go", "**/physics/*.go", "**/physics/**/*.go", "**/predict/*.go", "**/predict/**/*.go", "**/vehicles/*.go", "**/vehicles/**/*.go", "**/simd/*.go", "!$test"]
          deny:
            - {pkg: os$, desc: "the caller passes bytes, readers and time"}
            - {pkg: net$, desc: "the caller passes bytes, readers and time"}
        demo:
          list-mode: lax
          files: ["$all", "!**/cmd/**/*.go", "!**/bench/**/*.go", "!**/internal/demo/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/slipstream/slipstream/internal/demo, desc: "the library does not depend on the demo"}
        examples:
          list-mode: lax
          files: ["**/examples/**/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/internal, desc: "an example must compile in another module"}
        test-support:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/testnet/*.go", "!**/entitytest/*.go", "!**/stagetest/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/internal/must, desc: "this package is for tests"}
            - {pkg: github.com/slipstream/slipstream/internal/testkit, desc: "this package is for tests"}
            - {pkg: github.com/slipstream/slipstream/internal/testnet, desc: "this package is for tests"}
        physics-data:
          list-mode: strict
          files: ["**/physics/internal/data/*.go"]
          allow:
            - github.com/slipstream/slipstream/physics/body$
            - github.com/slipstream/slipstream/simd/kernel$
        physics-kernel-source:
          list-mode: lax
          files: ["$all", "!**/physics/internal/gen/*.go"]
          deny:
            - pkg: github.com/slipstream/slipstream/physics/internal/kernels$
              desc: only the generator imports kernel source; call package compiled
        physics-stages:
          list-mode: lax
          files: ["**/physics/**/*.go", "**/physics/*.go", "!**/physics/internal/pipeline/*.go", "!$test"]
          deny:
            - {pkg: github.com/slipstream/slipstream/physics/internal/broadphase$, desc: only package pipeline imports a stage}
            - {pkg: github.com/slipstream/slipstream/physics/internal/midphase$, desc: only package pipeline imports a stage}
            - {pkg: github.com/slipstream/slipstream/physics/internal/narrowphase$, desc: only package pipeline imports a stage}
            - {pkg: github.com/slipstream/slipstream/physics/internal/island$, desc: only package pipeline imports a stage}
            - {pkg: github.com/slipstream/slipstream/physics/internal/solver$, desc: only package pipeline imports a stage}
            - {pkg: github.com/slipstream/slipstream/physics/internal/stagetest$, desc: stagetest is for tests}
        physics-internal:
          list-mode: lax
          files: ["**/physics/internal/**/*.go"]
          deny:
            - pkg: github.com/slipstream/slipstream/physics$
              desc: the internal packages are below the public one, and are tested without a world
            - pkg: github.com/slipstream/slipstream/physics/internal/pipeline$
              desc: only package physics imports the pipeline
        physics-layer:
          list-mode: lax
          files: ["**/physics/**/*.go", "**/physics/*.go", "**/simd/**/*.go", "**/simd/*.go", "!$test"]
          deny:
            - {pkg: github.com/slipstream/slipstream/predict, desc: physics and simd are below networking}
            - {pkg: github.com/slipstream/slipstream/driver, desc: physics and simd are below networking}
            - {pkg: github.com/slipstream/slipstream/transport, desc: physics and simd are below networking}
            - {pkg: github.com/slipstream/slipstream/vehicles, desc: vehicles use the public API of physics}
        simd-layer:
          list-mode: lax
          files: ["**/simd/**/*.go", "**/simd/*.go"]
          deny:
            - {pkg: github.com/slipstream/slipstream/physics, desc: simd is below physics}
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    rules:
      - path: clib/(exports|read)\.go # the names are C's
        linters: [revive, staticcheck]
        text: underscores

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/slipstream/slipstream]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
