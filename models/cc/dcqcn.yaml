# Each comment gives NVIDIA's name for the parameter. The first eight defaults are from NVIDIA's
# documentation of DCQCN parameters, and the rest from published mlxconfig listings.
description: DCQCN with the defaults of ConnectX-4 and later NICs
g: 5/1024                       # dce_tcp_g = 1019
alpha_period: 1us               # dce_tcp_rtt
initial_alpha: 1023/1024        # initial_alpha_value
cut_period: 4us                 # rate_reduce_monitor_period
cut_factor: 1/2                 # rpg_gd = 11
largest_cut: 50%                # rpg_min_dec_fac
min_rate: 1Mbps                 # rpg_min_rate
first_cnp_rate: none            # rate_to_set_on_first_cnp = 0
clamp_target: false             # clamp_tgt_rate
clamp_target_after_timer: true  # clamp_tgt_rate_after_time_inc
increase_period: 300us          # rpg_time_reset
increase_bytes: 2097088B        # rpg_byte_reset = 32767, taken to be in units of 64 B
fast_recovery_steps: 1          # rpg_threshold
additive_step: 5Mbps            # rpg_ai_rate
hyper_step: 50Mbps              # rpg_hai_rate
cnp_interval: 4us               # min_time_between_cnps
