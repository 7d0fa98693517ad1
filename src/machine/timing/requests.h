// Putting a request into an SM's queue, and handing the answer to its warp an epoch later.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

/// Starts a request at the end of the queue. `fills` are the registers that wait for its answer.
Request& new_request(const Issue& issue, RequestKind kind, Scoreboard fills);

/// Sends the queue's last request to one line of L2, to read these sectors.
LineVisit& add_visit(Sm& sm, std::uint64_t line, std::uint8_t sectors,
                     L1Cache::Line* filling = nullptr);
/// Sends it to all lines of an access that L2 carries out itself.
void add_visits(Sm& sm, const ptx::Instruction& instruction, const Transfer& transfer,
                const LineAccesses& lines);

/// When an answer can be back at the earliest, given the SM's pipe and its path to L2.
std::uint64_t cross_link(Issue& issue, std::uint64_t last_pass, unsigned sectors);

/// Completes the queue's last request, once its visits and its event are there.
void enqueue(Sm& sm, Request& request);

/// Hands the answers to the last epoch's requests to their warps, and wakes those that wait.
/// It is done by whoever runs the SM next, to keep the serial end of an epoch short.
void complete_requests(Sm& sm);

}  // namespace warpbox::machine
