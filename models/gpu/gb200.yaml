description: NVIDIA Blackwell GPU, as in a GB200 NVL72 rack
# NVIDIA's figures for the rack, over 72 and without sparsity.
tflops: 2500
fp8_tflops: 5000
memory: 186GB
memory_rate: 7200GB/s # an estimate: 90% of the advertised 8 TB/s
kernel_time: 5us # an estimate
# Estimates: they are the H100's.
matmul_efficiency: 70%
fp8_efficiency: 61%
attention_efficiency: 50%
expert_efficiency: 75%
