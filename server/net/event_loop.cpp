// This file is the server's only use of asio.

#include "net/event_loop.h"

#include <unistd.h>

#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/basic_stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <system_error>
#include <utility>

namespace mobmind::net {

using Executor = asio::io_context::executor_type;

struct EventLoop::Impl {
  asio::io_context context{1};
  asio::executor_work_guard<Executor> keep_running{context.get_executor()};
};

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
  impl_->context.run();
  impl_->context.restart();
}

void EventLoop::poll(Duration wait) {
  // A peer that never stops sending must not keep this call from returning.
  constexpr int kMostTasks = 4096;
  asio::io_context& context = impl_->context;
  if (wait > Duration::zero() && context.run_one_for(wait) == 0) return;
  int tasks = 0;
  while (tasks < kMostTasks && context.poll_one() > 0) ++tasks;
}

void EventLoop::stop() { impl_->context.stop(); }

void EventLoop::post(std::function<void()> task) { asio::post(impl_->context, std::move(task)); }

struct Timer::State {
  explicit State(asio::io_context& context) : timer(context) {}

  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
  std::function<void()> task;
  // asio cannot cancel a wait that has already expired, so each wait checks that it is the latest.
  std::uint64_t setting = 0;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(loop.impl().context)) {}

Timer::~Timer() = default;

void Timer::at(Clock::time_point when, std::function<void()> task) {
  state_->task = std::move(task);
  state_->timer.expires_at(when);
  state_->timer.async_wait(
      [weak = std::weak_ptr(state_), setting = ++state_->setting](const std::error_code&) {
        const auto state = weak.lock();
        if (state && state->setting == setting) std::exchange(state->task, nullptr)();
      });
}

void Timer::after(Clock::duration delay, std::function<void()> task) {
  at(Clock::now() + delay, std::move(task));
}

void Timer::cancel() {
  ++state_->setting;
  state_->task = nullptr;
  state_->timer.cancel();
}

struct Descriptor::State {
  explicit State(asio::io_context& context) : descriptor(context) {}

  asio::posix::basic_stream_descriptor<Executor> descriptor;
  std::array<std::function<void()>, 2> tasks;
};

Descriptor::Descriptor(EventLoop& loop, int number)
    : state_(std::make_shared<State>(loop.impl().context)), number_(number) {
  std::error_code error;
  state_->descriptor.assign(number, error);
  if (error) {
    ::close(number);
    throw std::system_error(error, "cannot watch a socket");
  }
}

Descriptor::~Descriptor() { close(); }

void Descriptor::when_ready(Direction direction, std::function<void()> task) {
  if (number_ < 0 || state_->tasks[direction]) return;
  state_->tasks[direction] = std::move(task);
  using Base = asio::posix::descriptor_base;
  state_->descriptor.async_wait(direction == kRead ? Base::wait_read : Base::wait_write,
                                [state = state_, direction](const std::error_code&) {
                                  const auto due = std::exchange(state->tasks[direction], nullptr);
                                  if (due) due();
                                });
}

void Descriptor::close() {
  std::error_code ignored;
  state_->descriptor.close(ignored);
  state_->tasks = {};
  number_ = -1;
}

}  // namespace mobmind::net
