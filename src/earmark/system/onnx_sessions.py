"""Opening ONNX Runtime sessions the same way everywhere."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_session(model: Path, threads: int = 1) -> "InferenceSession":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise the import makes a device ID and reports to Microsoft
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for builds that use Windows' own tracing
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    options.enable_mem_pattern = False  # it would keep a plan for every input length
    # By default, outputs such as each layer's past are made last, which keeps their inputs in memory until then.
    options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
