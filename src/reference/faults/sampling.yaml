- fault: sampling-tools-undeclared
  about: Tools are offered to a client that declared plain sampling.
  breaks: [sampling.tools-need-capability]
  needs: [fixtures]
  rules:
    - { at: request, set: { meta/@clientCapabilities/sampling/tools: {} } }

- fault: sampling-wants-context
  about: A sampling request asks for the context of all servers, declared or not.
  breaks: [sampling.context-needs-capability, sampling.avoid-context]
  needs: [fixtures]
  rules:
    - { set: { result/inputRequests/capital_question/params/includeContext: allServers } }

- fault: sampling-system-role
  about: A sampling message has the role system.
  breaks: [sampling.message-shape]
  needs: [fixtures]
  rules:
    - { set: { result/inputRequests/capital_question/params/messages/0/role: system } }

- fault: tool-results-with-text
  about: A message of tool results holds text too.
  breaks: [sampling.tool-results-alone]
  needs: [fixtures]
  rules:
    - { set: { result/inputRequests/turn2/params/messages/2/content/-: { type: text, text: Here they are. } } }

- fault: second-tool-use-unanswered
  about: Only the first of two tool uses gets a result.
  breaks: [sampling.tool-use-answered]
  needs: [fixtures]
  rules:
    - { remove: [result/inputRequests/turn2/params/messages/2/content/1] }

- fault: tool-result-misfits
  about: A tool result for the model does not fit its outputSchema.
  breaks: [sampling.tool-result-structured]
  needs: [fixtures]
  rules:
    - { set: { result/inputRequests/turn2/params/messages/2/content/0/structuredContent/open: many } }

- fault: sampled-reply-unchecked
  about: A list given as the model's text goes into the result.
  breaks: [sampling.validate-content]
  also: [meta.server-info]
  needs: [fixtures]
  rules:
    - when: { params/inputResponses/*/content/text: { type: array } }
      set: { result: { resultType: complete, content: [{ type: text, text: "${params/inputResponses|json}" }] } }
      remove: [error]

- fault: tool-loop-endless
  about: The model is asked again for as long as it wants tools.
  breaks: [sampling.loop-limit]
  needs: [fixtures]
  rules:
    - { when: { result/inputRequests/turn1: $present }, set: { memory/first: "${result}" } }
    - { when: { params/inputResponses/*/stopReason: toolUse }, set: { result: "${memory/first}" } }

- fault: greeting-needs-sampling
  about: A tool that needs no model asks for one.
  breaks: [sampling.deprecated]
  needs: [fixtures]
  rules:
    - when: { params/name: greet, meta/@clientCapabilities/sampling: $present, params/inputResponses: $absent }
      set: { result/resultType: input_required, result/inputRequests: { hello: { method: sampling/createMessage, params: { messages: [], maxTokens: 9 } } } }
