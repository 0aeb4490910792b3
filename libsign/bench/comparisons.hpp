// Fixed sets of ratios, each measured within one run.
#pragma once

namespace ratchetlog::sign::bench {

// The speeds that the library promises. The default scheme is walked through 2^depth periods.
void print_targets(unsigned depth, double seconds_each);

// The headline ratios of Cronin, Jamin, Malkin and McDaniel beside this machine's, at their key sizes.
void print_construction_ratios(double seconds_each);

// Likewise those of Kim and Oh.
void print_factoring_ratios(double seconds_each);

// FMTseq with trees of this height: its targets, and its paper's comparison with RSA.
void print_hash_based(unsigned height, double seconds_each);

}  // namespace ratchetlog::sign::bench
