"""onnxruntime, set up the one way that every network here runs."""

import os

# Left alone, onnxruntime stores a device identifier and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(contents: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # for when the caller imported it first
    options = onnxruntime.SessionOptions()
    # Running separate stretches side by side scales better than splitting each operation.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it costs each thread 30 MB, and saves no time
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(contents, options, ["CPUExecutionProvider"])


def freeing_memory() -> onnxruntime.RunOptions:
    """Return the options of a run after which the session gives back its working memory."""
    options = onnxruntime.RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    return options
