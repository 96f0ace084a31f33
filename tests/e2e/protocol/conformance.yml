# Checks that cannot pass here. One that starts to pass fails the run, too.
server:
  # It sends a loopback Origin, and Trestle refuses every Origin.
  - dns-rebinding-protection:localhost-host-valid-accepted
  # These call tools that only the suite's own example server has.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # These list prompts and resources, which Trestle does not declare.
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
