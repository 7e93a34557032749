"""EBICglasso, one matrix per SIMD lane."""
