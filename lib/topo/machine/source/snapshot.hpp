#pragma once

#include <functional>
#include <map>
#include <memory>

#include "topo/base/json_input.hpp"
#include "topo/machine/source/source.hpp"

namespace topo {

/// A machine's recorded answers. A question that it does not hold has no answer.
class Snapshot : public Source {
 public:
  using Answers = std::map<std::pair<Topic, std::string>, std::string>;

  explicit Snapshot(Answers answers = {}) : answers_(std::move(answers)) {}
  /// What is not a snapshot of a version that this topo knows is an Error that names `name`.
  static Snapshot fromJson(const JsonFile& file);

  Answer ask(Topic topic, const std::string& subject) override;
  const Answers& answers() const { return answers_; }
  std::string json() const;

 private:
  Answers answers_;
};

/// Passes questions on, and keeps the answers. Each is asked once, so that they agree with one another.
class Recorder : public Source {
 public:
  explicit Recorder(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  Answer ask(Topic topic, const std::string& subject) override;
  void prepare(Topic topic, const std::string& subject) override {
    if (!answers_.contains({topic, subject})) source_->prepare(topic, subject);
  }
  /// Changes the answer that has been kept for a question, if there is one.
  void revise(Topic topic, const std::string& subject,
              const std::function<std::string(std::string_view)>& change);
  Snapshot snapshot() const;

 private:
  std::shared_ptr<Source> source_;
  std::map<std::pair<Topic, std::string>, Answer> answers_;
};

}  // namespace topo
