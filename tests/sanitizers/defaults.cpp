// The sanitizers' options for CUDA programs and for what the grader starts. They are compiled in
// because the sandbox clears the environment.
extern "C" {

/// The linker script asks for this name, which brings in the rest.
const char* warpbox_sanitizer_defaults() { return "exitcode=99"; }

// The search for leaks needs ptrace, which the sandbox forbids, and a CUDA program's leaks are its
// own. Memory in quarantine counts against a submission's limit.
const char* __asan_default_options() {
  return "exitcode=99:detect_leaks=0:quarantine_size_mb=32:allocator_may_return_null=1";
}

// The usual status, 66, would pass for a finding. Reports are written in signal handlers on
// purpose.
const char* __tsan_default_options() {
  return "exitcode=99:halt_on_error=1:atexit_sleep_ms=0:report_signal_unsafe=0:allocator_may_"
         "return_null=1";
}
}
