// Putting a request into an SM's queue, and handing the answer to its warp an epoch later.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Starts a request at the end of the queue. `fills` are the registers that wait for its answer.
Request& new_request(const Issue& issue, RequestKind kind, Scoreboard fills);

/// These start the three kinds of request that L2 carries out itself, and charge the SM's part.
Request& start_access(Issue& issue, const Footprint& footprint, const LineAccesses& lines);
Request& start_fence(const Issue& issue);
Request& start_service(const Issue& issue);

/// Puts a request that the schedule has held back at the end of the queue.
Request& resume_request(Sm& sm, const Request& held);

/// Sends the queue's last request to one line of L2, to read these sectors.
Transaction& add_transaction(Sm& sm, std::uint64_t line, std::uint8_t sectors,
                             L1Cache::Line* filling = nullptr);
/// Sends it to all lines of an access that L2 carries out itself.
void add_transactions(Sm& sm, const ptx::Instruction& instruction, const Payload& payload,
                      const LineAccesses& lines);

/// Completes the queue's last request, once its transactions and its event are there.
void enqueue(Sm& sm, Request& request);

/// Takes a request through L2's queues, at the end of the epoch in which it was made.
void time_request(Sm& sm, Request& request, std::uint64_t epoch_end, L2Cache& l2,
                  LaunchStats& counters);

/// Hands the answers to the last epoch's requests to their warps, and wakes those that wait.
/// It is done by whoever runs the SM next, to keep the serial end of an epoch short.
void complete_requests(Sm& sm);

}  // namespace warpbox::machine
