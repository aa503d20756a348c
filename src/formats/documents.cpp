#include "formats/documents.hpp"

namespace inferbudget {
namespace {

Strings lists_of_objects(const Record& document) {
  Strings keys;
  for (std::size_t i = 0; i < document.keys().size(); ++i) {
    const Value value = document[i];
    const Json* const json = std::get_if<Json>(&value);
    if (json != nullptr && json->at(0).is_object() && document.keys()[i] != "errors")
      keys.push_back(document.keys()[i]);
  }
  return keys;
}

}  // namespace

DocumentBatch::DocumentBatch(Collector& collector, Role role, std::optional<Json> envelope, std::string_view list)
    : mapping_(collector.mapping()),
      role_(role),
      reshape_(find_reshaper(mapping_.reader)),
      batch_(collector, envelope.has_value()) {
  record_.document = envelope;
  if (!envelope || mapping_.records != kAutoRecords) return;
  document_.begin(*envelope);
  document_.end();
  if (lists_of_objects(document_).size() > 1) record_.list = list;
}

void DocumentBatch::add(const JsonItem& item) {
  const bool is_flat = mapping_.records.empty() || (mapping_.records == kAutoRecords && role_ == Role::one_of_many);
  if (role_ == Role::element || (is_flat && reshape_ == nullptr)) {
    record_.assign(item);
    return batch_.add(record_);
  }
  decoder_.reset();
  add_document(decoder_.parse(item.root->text), false);
}

void DocumentBatch::add_document(Json json, bool is_envelope) {
  Reshaping reshaping{json, document_,
                      [&](Record& record) {
                        record.end();
                        record.document = json;
                        batch_.add(record);
                      },
                      is_envelope};
  document_.begin(json);
  if (reshape_ != nullptr) reshape_(reshaping);
  document_.end();
  const bool is_auto = mapping_.records == kAutoRecords;
  const Strings paths = is_auto                    ? lists_of_objects(document_)
                        : mapping_.records.empty() ? Strings()
                                                   : Strings{mapping_.records};
  if (paths.empty() && !reshaping.is_envelope)
    return role_ == Role::lone ? batch_.add_lone(document_) : batch_.add(document_);
  Strings holders;
  for (const Accessor& records : Binder(document_.keys(), false).fields(paths)) {
    holders.push_back(document_.keys()[records.field.value_or(0)]);
    record_.list = is_auto && (paths.size() > 1 || is_envelope || lower(holders.back()).starts_with("warmup"))
                       ? std::string_view(holders.back())
                       : "";
    records.each(document_, [&](const Value& value) {
      if (!std::holds_alternative<Json>(value)) return;
      record_.begin(std::get<Json>(value));
      reshaping.emit(record_);
    });
  }
  batch_.add_document(document_, holders);
}

}  // namespace inferbudget
