#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace arena {

// Memory that is handed out in order and taken back all at once. It grows a block at a time, so
// neither a large limit nor a large tree ever holds up a move.
class Pool {
public:
    static constexpr std::size_t BLOCK = 1 << 17;  // bytes; more than any one request

    explicit Pool(std::size_t limit) : limit_(limit) {}
    Pool(const Pool&) = delete;

    // Whether one more request might go past the limit.
    bool is_full() const { return used_ + 2 * BLOCK > limit_; }
    std::size_t used() const { return used_; }
    std::size_t limit() const { return limit_; }
    void clear() { used_ = 0; }

    void* take(std::size_t bytes) {
        if (used_ % BLOCK + bytes > BLOCK) used_ += BLOCK - used_ % BLOCK;
        if (used_ / BLOCK == blocks_.size())
            blocks_.push_back(std::unique_ptr<std::byte[]>(new std::byte[BLOCK]));
        void* place = &blocks_[used_ / BLOCK][used_ % BLOCK];
        used_ += (bytes + 7) / 8 * 8;
        return place;
    }

private:
    std::size_t limit_, used_ = 0;
    std::vector<std::unique_ptr<std::byte[]>> blocks_;
};

}  // namespace arena
