// The values of a pure function, each worked out when it is first asked for and then kept.
//
// Threads may share one. It takes no lock: an entry is finished before one atomic store makes it visible, and
// never changes after that. Threads that ask for a new key together each work out the same value.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace rooftile {

template <class Key, class Value, std::size_t kCapacity, std::size_t kBuckets = 1>
class Memo {
 public:
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;

  ~Memo() {
    for (const auto& bucket : buckets_) {
      for (const Entry* entry = bucket.load(); entry != nullptr;) delete std::exchange(entry, entry->next);
    }
  }

  // The result lasts as long as the memo. Once that is full, a new key's value is made for each call.
  template <class Make>
  [[nodiscard]] std::shared_ptr<const Value> get(const Key& key, Make make, std::size_t hash = 0) const {
    std::atomic<const Entry*>& bucket = buckets_[hash % kBuckets];
    const Entry* first = bucket.load(std::memory_order_acquire);
    if (const Entry* found = find(first, key)) return borrowed(found);
    if (size_.load(std::memory_order_relaxed) >= kCapacity) return std::make_shared<const Value>(make());

    std::unique_ptr<Entry> entry(new Entry{.key = key, .next = first, .value = make()});
    while (!bucket.compare_exchange_weak(entry->next, entry.get(), std::memory_order_acq_rel)) {
      if (const Entry* found = find(entry->next, key)) return borrowed(found);
    }
    size_.fetch_add(1, std::memory_order_relaxed);
    return borrowed(entry.release());
  }

 private:
  struct Entry {
    Key key;
    const Entry* next;
    Value value;
  };

  static const Entry* find(const Entry* entry, const Key& key) {
    while (entry != nullptr && entry->key != key) entry = entry->next;
    return entry;
  }

  // It has no owner, so threads share no count of references.
  static std::shared_ptr<const Value> borrowed(const Entry* entry) {
    return {std::shared_ptr<const Value>(), &entry->value};
  }

  mutable std::array<std::atomic<const Entry*>, kBuckets> buckets_{};
  mutable std::atomic<std::size_t> size_ = 0;
};

}  // namespace rooftile
